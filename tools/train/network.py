"""Trains the layers behind the theme facet (src/scheme/photo/theme.simd.c), in floating point.

Two losses pull on the direction of a picture's themes: it should be nearest to that of the
picture's class, and nearest to that of an edit of the same picture.
"""

from dataclasses import dataclass

import numpy as np
from arrays import Floats, Integers
from photo_sets import CELLS, FINE_PATTERNS, MEASURES, PhotoSet

TRAITS = 96
WORDS = 128
THEMES = 64

WORD_FLOOR = 0.02
PATTERN_GAIN = np.float32(0.01)
TEMPERATURE = 0.1
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.08

# A step looks at one cell of every 2 x 2, which is faster and guards against overfitting.
SAMPLED_CELLS = CELLS // 4
CORNERS = (np.arange(8)[:, None] * 32 + np.arange(8) * 2).ravel()

# Pictures whose activations fit in the cache together.
CHUNK = 8


@dataclass
class Source:
    """A set and the number of its photos in each step."""

    photos: PhotoSet
    per_step: int


@dataclass
class Batch:
    """Photos that have edits come first, then those edits in the same order, then the rest."""

    cells: Integers
    patterns: Integers
    labels: Integers  # -1 for none
    pairs: int


def select(
    photos: PhotoSet, chosen: Integers, views: Integers, cells: Integers, first_label: int
) -> tuple[Integers, Integers, Integers]:
    """The cells, patterns and labels of one view of each chosen photo."""
    labels = (
        np.full(len(chosen), -1) if photos.labels is None else photos.labels[chosen] + first_label
    )
    measures = photos.cells[chosen[:, None], views[:, None], cells]
    return measures, photos.fine_patterns[chosen, views], labels


def unit_rows(rows: Floats) -> tuple[Floats, Floats]:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / lengths, lengths


def through_unit_rows(gradient: Floats, units: Floats, lengths: Floats) -> Floats:
    along: Floats = (gradient * units).sum(axis=1, keepdims=True)
    return (gradient - units * along) / lengths


def choice_gradient(similarities: Floats, right: Integers) -> Floats:
    """The gradient of the cross-entropy of choosing the right column in each row."""
    odds: Floats = np.exp(similarities / TEMPERATURE)
    odds /= odds.sum(axis=1, keepdims=True)
    odds[np.arange(len(right)), right] -= 1
    odds[right < 0] = 0
    return odds / TEMPERATURE


class Network:
    def __init__(self, sources: list[Source], seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.sources = sorted(sources, key=lambda source: source.photos.cells.shape[1] == 1)
        labels = [source.photos.labels for source in self.sources]
        counts = [0 if each is None else int(each.max()) + 1 for each in labels]
        self.first_labels = np.cumsum([0, *counts])
        # Photos without edits are the small ones, whose blur would give their classes away.
        self.is_small_class = np.repeat(
            [s.photos.cells.shape[1] == 1 for s in self.sources], counts
        )

        # Partly whitened measures train much faster. The matrix ends up within the first layer.
        batches = [self.draw() for _ in range(20)]
        sample = np.concatenate([b.cells[: b.pairs] for b in batches]).reshape(-1, MEASURES)
        self.center = sample.mean(axis=0).astype(np.float32)
        variances, axes = np.linalg.eigh(np.corrcoef(sample.T))
        whitening = (axes * (variances + 0.05) ** -0.35) @ axes.T / sample.std(axis=0)[:, None]
        self.whitening = whitening.astype(np.float32)

        shapes = {
            "traits": (MEASURES, TRAITS),
            "words": (TRAITS, WORDS),
            "themes": (WORDS + FINE_PATTERNS, THEMES),
            "classes": (sum(counts), THEMES),
        }
        self.values: dict[str, Floats] = {
            name: self.random.standard_normal(shape, np.float32) / shape[0] ** 0.5
            for name, shape in shapes.items()
        }
        self.values["trait biases"] = np.zeros(TRAITS, np.float32)
        self.values["word biases"] = np.zeros(WORDS, np.float32)

    def draw(self) -> Batch:
        corners = CORNERS + self.random.choice([0, 1, 16, 17], SAMPLED_CELLS)
        originals, edits, rest = [], [], []
        for source, first_label in zip(self.sources, self.first_labels, strict=False):
            count, views = source.photos.cells.shape[:2]
            chosen = self.random.choice(count, source.per_step, replace=False)
            original = select(source.photos, chosen, 0 * chosen, corners, first_label)
            if views == 1:
                rest.append(original)
            else:
                view = self.random.integers(1, views, len(chosen))
                originals.append(original)
                edits.append(select(source.photos, chosen, view, corners, first_label))
        parts = [np.concatenate(each) for each in zip(*originals, *edits, *rest, strict=True)]
        return Batch(parts[0], parts[1], parts[2], sum(len(edit[0]) for edit in edits))

    def trait_weights(self) -> Floats:
        weights: Floats = self.whitening @ self.values["traits"]
        return weights

    def activations(self, cells: Integers) -> list[tuple[Floats, Floats, Floats]]:
        """The measures, traits and words of all cells, a chunk of pictures at a time."""
        chunks = []
        trait_weights = self.trait_weights()
        for first in range(0, len(cells), CHUNK):
            measures = cells[first : first + CHUNK].reshape(-1, MEASURES).astype(np.float32)
            measures -= self.center
            traits = measures @ trait_weights
            traits += self.values["trait biases"]
            words = np.maximum(traits, 0, out=traits) @ self.values["words"]
            words += self.values["word biases"]
            chunks.append((measures, traits, np.maximum(words, 0, out=words)))
        return chunks

    @staticmethod
    def roots(chunks: list[tuple[Floats, Floats, Floats]], patterns: Integers) -> Floats:
        """The inputs of the last layer."""
        count = sum(len(words) for _, _, words in chunks) // len(patterns)
        mean = np.full(count, 1 / count, np.float32)
        means = np.concatenate([mean @ words.reshape(-1, count, WORDS) for _, _, words in chunks])
        return np.hstack([2 * np.sqrt(means + WORD_FLOOR), patterns * PATTERN_GAIN])

    def losses(self, themes: Floats, batch: Batch) -> tuple[Floats, Floats]:
        """Their gradients for the themes and for the classes' directions."""
        units, lengths = unit_rows(themes)
        classes, class_lengths = unit_rows(self.values["classes"])
        paired = 2 * batch.pairs

        similarities = units @ classes.T
        similarities[:paired, self.is_small_class] = -np.inf
        similarities[paired:, ~self.is_small_class] = -np.inf
        by_class = choice_gradient(similarities, batch.labels)
        pull = by_class @ classes

        similarities = units[:paired] @ units[:paired].T
        np.fill_diagonal(similarities, -np.inf)
        by_edit = choice_gradient(similarities, (np.arange(paired) + batch.pairs) % paired)
        pull[:paired] += (by_edit + by_edit.T) @ units[:paired]
        return (
            through_unit_rows(pull, units, lengths),
            through_unit_rows(by_class.T @ units, classes, class_lengths),
        )

    def gradients(self, batch: Batch) -> dict[str, Floats]:
        chunks = self.activations(batch.cells)
        roots = self.roots(chunks, batch.patterns)
        centered = roots - roots.mean(axis=0)
        found = {name: np.zeros_like(value) for name, value in self.values.items()}
        of_themes, found["classes"] = self.losses(centered @ self.values["themes"], batch)
        found["themes"] = centered.T @ of_themes
        of_roots = of_themes @ self.values["themes"][:WORDS].T
        of_means = (of_roots - of_roots.mean(axis=0)) * 2 / roots[:, :WORDS] / SAMPLED_CELLS

        for index, (measures, traits, words) in enumerate(chunks):
            of_words = (words > 0).astype(np.float32).reshape(-1, SAMPLED_CELLS, WORDS)
            of_words *= of_means[index * CHUNK : (index + 1) * CHUNK, None]
            of_words = of_words.reshape(-1, WORDS)
            of_traits = of_words @ self.values["words"].T
            of_traits *= traits > 0
            ones = np.ones(len(words), np.float32)
            found["words"] += traits.T @ of_words
            found["word biases"] += ones @ of_words
            found["traits"] += measures.T @ of_traits
            found["trait biases"] += ones @ of_traits
        found["traits"] = self.whitening.T @ found["traits"]
        return found

    def train(self, steps: int) -> None:
        """AdamW, at a rate that warms up and then falls along a cosine."""
        means = {name: np.zeros_like(value) for name, value in self.values.items()}
        squares = {name: np.zeros_like(value) for name, value in self.values.items()}
        for step in range(1, steps + 1):
            rate = LEARNING_RATE * min(step / 30, 1) * float(1 + np.cos(np.pi * step / steps)) / 2
            for name, gradient in self.gradients(self.draw()).items():
                means[name] += 0.1 * (gradient - means[name])
                squares[name] += 0.01 * (gradient**2 - squares[name])
                spread = np.sqrt(squares[name] / (1 - 0.99**step)) + 1e-6
                self.values[name] -= rate * (
                    means[name] / spread + WEIGHT_DECAY * self.values[name]
                )
            if step % 500 == 0:
                print(f"step {step} of {steps}", flush=True)
