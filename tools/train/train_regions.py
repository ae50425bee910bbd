"""Learns the projection and the codebooks of regions from a folder of photos."""

import argparse
from pathlib import Path

import numpy as np
from arrays import Floats, Integers
from photo_sets import photos_in
from region_lettering import lettering_regions
from region_pairs import FEATURES, Samples, sample
from tables import array, write_tables

SEED = 1
EDITS = 2
CODEBOOKS, CENTROIDS, DIMENSIONS = 3, 256, 6
SIGNATURE_COMPONENTS = slice(6, 58)
HALF = FEATURES // 2
SHIFT = 10
# The standard deviations that the codebooks' dimensions and the lean have in C.
WORD_SPREAD, LEAN_SPREAD = 30, 30
STRENGTH_WEIGHT = -4  # as RBIR_LETTERING_STRENGTH_WEIGHT
PHOTOS_TAKEN_FOR_LETTERING = 0.15
COMMONNESS_PER_DOUBLING = 8


def folded(features: Floats) -> Floats:
    """The sums, and then the differences, of the features that mirroring swaps."""
    twins = np.arange(FEATURES).reshape(4, 4, 8)[::-1, :, -np.arange(8) % 8].ravel()
    upper, lower = features[:, :HALF], features[:, twins[:HALF]]
    return np.hstack([upper + lower, upper - lower])


def discriminants(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The directions in which regions differ most for what edits change, and those ratios."""
    errors = first - second
    # Weighing down the worst pairs fits the ones that can still be matched.
    weights = 1 / np.sqrt((errors**2).sum(axis=1, keepdims=True) + 1000)
    errors *= weights / weights.mean()
    noise = (errors.T @ errors).astype(float) / (2 * len(errors))
    noise += 0.02 * np.trace(noise) / len(noise) * np.eye(len(noise))
    whitening = np.linalg.inv(np.linalg.cholesky(noise)).T
    ratios, vectors = np.linalg.eigh(whitening.T @ np.cov(first.T) @ whitening)
    return whitening @ vectors, ratios


def components(samples: Samples) -> tuple[Floats, Floats, Floats]:
    """Columns that weigh only sums or only differences, best first; their ratios; and the lean."""
    first, second = folded(samples.first), folded(samples.second)
    columns, ratios = np.zeros((FEATURES, FEATURES)), np.zeros(FEATURES)
    for half in slice(0, HALF), slice(HALF, FEATURES):
        columns[half, half], ratios[half] = discriminants(first[:, half], second[:, half])
    order = np.argsort(-ratios)
    return columns[:, order], ratios[order], columns[:, -1]


def nearest_centers(points: Floats, centers: Floats) -> Integers:
    chunks = np.array_split(points, 100)
    return np.concatenate(
        [((centers**2).sum(axis=1) - 2 * chunk @ centers.T).argmin(axis=1) for chunk in chunks]
    )


def centroids_of(points: Floats, dice: np.random.Generator) -> Floats:
    """Lloyd's k-means."""
    points = dice.permutation(points.astype(np.float32))[:100_000]
    centers = points[:CENTROIDS]
    for _ in range(25):
        nearest = nearest_centers(points, centers)
        sums = [np.bincount(nearest, column, CENTROIDS) for column in points.T]
        counts = np.bincount(nearest, minlength=CENTROIDS).clip(1)
        centers = (np.array(sums) / counts).T.astype(np.float32)
    return centers


def commonness_of(points: Floats, centroids: Floats) -> Floats:
    """For each centroid, the logarithm of how many regions share a word with one of its own."""
    codes = list(
        map(nearest_centers, np.hsplit(points, CODEBOOKS), np.vsplit(centroids, CODEBOOKS))
    )
    words = np.ravel_multi_index(codes, (CENTROIDS,) * CODEBOOKS)
    sharing = np.bincount(words)[words]
    means = [np.bincount(code, sharing) / np.bincount(code) for code in codes]
    doublings: Floats = np.log2(np.concatenate(means))
    return doublings * COMMONNESS_PER_DOUBLING


def lettering_row(samples: Samples, lettering: Floats) -> tuple[Floats, float]:
    """Logistic regression: weights and an offset that give lettering a negative value."""
    photos = np.c_[samples.stored, samples.strengths][::3]
    rows = np.vstack([photos, lettering])
    terms = np.c_[folded(rows)[:, :HALF], rows[:, -1]].astype(float)
    spreads = terms.std(axis=0)
    scaled = np.c_[(terms - terms.mean(axis=0)) / spreads, np.ones(len(terms))]
    is_photo = np.arange(len(terms)) < len(photos)
    weights = np.zeros(scaled.shape[1])
    for _ in range(8):
        chances = 1 / (1 + np.exp(-scaled @ weights))
        curvature = scaled.T * (chances * (1 - chances)) @ scaled + np.eye(len(weights))
        weights += np.linalg.solve(curvature, scaled.T @ (is_photo - chances))
    weights = weights[:-1] / spreads
    weights = (weights * STRENGTH_WEIGHT / weights[-1]).round()
    values = terms @ weights
    offset = -float(np.quantile(values[is_photo], PHOTOS_TAKEN_FOR_LETTERING))
    print(f"{(values[~is_photo] + offset < 0).mean():.0%} of lettering is recognized")
    return np.append(weights[:-1], np.zeros(HALF)), round(offset)


def in_usual_flip(features: Floats, lean: Floats) -> Floats:
    terms = folded(features)
    terms[terms @ lean < 0, HALF:] *= -1
    return terms


def train(samples: Samples, lettering: Floats, dice: np.random.Generator) -> list[Integers]:
    columns, ratios, lean = components(samples)
    stored = in_usual_flip(samples.stored, lean)
    columns /= (stored @ columns.astype(np.float32)).std(axis=0)

    # Each codebook gets every third component, half whitened, so that all are about as good.
    dealt = np.arange(CODEBOOKS * DIMENSIONS).reshape(DIMENSIONS, CODEBOOKS).T.ravel()
    spreads = ratios[dealt] ** 0.25
    words = columns[:, dealt] * spreads / spreads.mean() * WORD_SPREAD * 2**SHIFT
    chosen = columns[:, SIGNATURE_COMPONENTS]
    bits = chosen @ np.linalg.qr(dice.normal(size=(64, 64)))[0][: chosen.shape[1]]
    bits *= 99 / np.abs(bits).max(axis=0)
    lean = lean * LEAN_SPREAD * 2**SHIFT / np.sqrt(((stored @ lean) ** 2).mean())

    projection = np.c_[words, bits, lean].round()
    values = stored @ projection.astype(np.float32)
    offsets = np.append(-np.median(values[:, :-1], axis=0).round(), 0)
    projection[:, -2], offsets[-2] = lettering_row(samples, lettering)
    points = (values[:, : len(dealt)] + offsets[: len(dealt)]) // 2**SHIFT
    centroids = np.vstack([centroids_of(part, dice) for part in np.hsplit(points, CODEBOOKS)])
    # Edited views add the straight edges that frames, borders and banners give a reuse.
    others = in_usual_flip(samples.edited, lean) @ projection[:, : len(dealt)].astype(np.float32)
    points = np.vstack([points, (others + offsets[: len(dealt)]) // 2**SHIFT])
    tables = projection.T, offsets, centroids, commonness_of(points, centroids)
    return [table.round().astype(int) for table in tables]


def main() -> None:
    parser = argparse.ArgumentParser("tools/train-regions", description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of JPEG files that no score uses")
    dice = np.random.default_rng(SEED)
    photos = photos_in(parser.parse_args().photos)
    samples, lettering = sample(photos, EDITS, dice), lettering_regions(photos[::3], dice)
    print(f"{len(samples.stored)} regions, {len(samples.first)} pairs")
    declarations = [
        "const int16_t rbir_region_projection[RBIR_PROJECTION_ROWS][RBIR_FEATURES]",
        "const int32_t rbir_region_offsets[RBIR_PROJECTION_ROWS]",
        "const int16_t rbir_region_centroids[RBIR_ALL_CENTROIDS][RBIR_CODEBOOK_DIMENSIONS]",
        "const uint8_t rbir_region_commonness[RBIR_ALL_CENTROIDS]",
    ]
    definitions = list(map(array, declarations, train(samples, lettering, dice)))
    job = "The projection and the codebooks."
    write_tables("code_tables.c", "regions/encode.h", job, definitions, "train-regions")


if __name__ == "__main__":
    main()
