"""Turns a trained network into the integer layers of src/scheme/photo/theme.simd.c."""

import numpy as np
from arrays import Floats, Integers
from network import PATTERN_GAIN, THEMES, WORDS, Network
from photo_sets import FINE_PATTERNS
from scipy.linalg import block_diag
from scipy.stats import ortho_group

# The integer for a trait or a word of 1. A word's root is taken of 8 times its mean.
ONE = 256
ROOT_OF_ONE = (8 * ONE) ** 0.5
MAX_WEIGHT = 1023

# Themes are signed, so they lie around the middle of a layer's outputs, well clear of both ends.
THEME_MIDDLE = 4096
THEME_SPREAD = 256


def haar_basis(size: int) -> Floats:
    """Rows from the constant one to the differences within pairs."""
    if size == 1:
        return np.ones((1, 1))
    halves = [np.kron(haar_basis(size // 2), [1, 1]), np.kron(np.eye(size // 2), [1, -1])]
    return np.vstack(halves) / 2**0.5


def arrangement(themes: Floats, seed: int) -> Floats:
    """A rotation after which neighboring themes rise and fall together.

    The seven directions in which photos vary most go to the totals of groups of eight bins, the
    next eight to groups of four, and so on. So the tree's groups mean something, and sums of bins
    bound the distance closely. The weakest direction is dropped, since the total is fixed.
    """
    axes = np.linalg.eigh(themes.T @ themes)[1][:, :0:-1]
    mixes = block_diag(*(ortho_group.rvs(size, random_state=seed) for size in (7, 8, 16, 32)))
    rotation: Floats = axes @ mixes @ haar_basis(THEMES)[1:]
    return rotation


def integer_layer(
    weights: Floats, biases: Floats, center: Floats
) -> tuple[Integers, Integers, int]:
    """Paired weights, biases and the shift that give (inputs - center) x weights + biases."""
    shift = min(14, int(np.log2(MAX_WEIGHT / np.abs(weights).max())))
    rounded = np.rint(weights * 2**shift).astype(int)
    pairs = rounded.reshape(-1, 2, rounded.shape[1]).transpose(0, 2, 1).ravel()
    return pairs, np.rint((biases + 0.5) * 2**shift - center @ rounded).astype(int), shift


def integer_layers(network: Network, seed: int) -> dict[str, tuple[Integers, Integers, int]]:
    samples = []
    for source in network.sources:
        photos = source.photos
        if photos.cells.shape[1] > 1:
            chosen = np.linspace(0, len(photos.cells) - 1, 30 * source.per_step).astype(int)
            chunks = network.activations(photos.cells[chosen, 0])
            samples.append(network.roots(chunks, photos.fine_patterns[chosen, 0]))
    roots = np.concatenate(samples)
    center = roots.mean(axis=0)
    themes = (roots - center) @ network.values["themes"]
    to_themes = network.values["themes"] @ arrangement(themes, seed) * THEME_SPREAD / themes.std()
    units = np.repeat([2 / ROOT_OF_ONE, PATTERN_GAIN], [WORDS, FINE_PATTERNS])
    # Integer roots are rounded down, by half a unit on average.
    center = center / units - np.repeat([0.5, 0], [WORDS, FINE_PATTERNS])

    values = network.values
    return {
        "trait": integer_layer(
            ONE * network.trait_weights(), ONE * values["trait biases"], network.center
        ),
        "word": integer_layer(
            values["words"], ONE * values["word biases"], 0 * values["trait biases"]
        ),
        "theme": integer_layer(units[:, None] * to_themes, np.full(THEMES, THEME_MIDDLE), center),
    }
