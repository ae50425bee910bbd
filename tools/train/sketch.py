#!/usr/bin/python3
"""Chooses the groups of scheme photo's sketch, for src/scheme/photo/generated/sketch_tables.h.

usage: tools/with-server tools/train/sketch.py FOLDER...

Any grouping gives exact searches; a good one gives fast ones. New tables need a new index format
version. The photos below the folders are used whole, cropped and as thumbnails. The committed
tables come from a sample of 1,000 ImageNet photos.
"""

import io
import math
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psycopg
from arrays import Floats, Integers
from PIL import Image
from tables import array, write_tables

SCALE = 2 * 64 * 255  # RBIR_PHOTO_SCALE
GROUPS = 62  # RBIR_SKETCH_GROUPS
COLOR_GROUPS = 18  # RBIR_SKETCH_COLOR_GROUPS
COLOR_TERMS = 128
STEP = 38  # RBIR_SKETCH_STEP
MOST_STEPS = 15
# The sketch's total rounding must fit in MOST_STEPS, with that of the excess.
MOST_ROUNDED_GROUPS = 2 * MOST_STEPS - 1
VIEWS = 8
QUERIES = 1000
PAIRS_PER_QUERY = 24
SWEEPS = 6
# What a bound loses, as a distance, to each group that is rounded.
ROUNDING_LOSS = 0.002
# Sums count as if clamped this far from their mean. They are skewed, and their excess counts too.
REACH = 10 * STEP


def views(path: Path, random: np.random.Generator) -> Iterator[bytes]:
    with Image.open(path) as opened:
        opened.draft("RGB", (512, 512))
        photo = opened.convert("RGB")
    for view in range(VIEWS):
        share = random.uniform(0.4, 0.8) if view > 1 else 1
        left, top = (np.array(photo.size) - np.array(photo.size) * share) * random.random(2)
        box = (left, top, left + photo.width * share, top + photo.height * share)
        side = int(random.integers(48, 96) if view % 2 else 256)
        saved = io.BytesIO()
        photo.resize((side, side), box=box).save(saved, "JPEG", quality=85)
        yield saved.getvalue()


def read_terms(folders: list[str], random: np.random.Generator) -> Floats:
    paths = [path for folder in folders for path in sorted(Path(folder).rglob("*"))]
    query = "SELECT signature_embedding(extract_signature(%b))"
    with psycopg.connect() as db:
        rows = [
            db.execute(query, [view], binary=True).fetchall()[0][0]
            for path in paths
            if path.suffix.lower() in (".jpg", ".jpeg")
            for view in views(path, random)
        ]
    terms: Floats = np.rint(np.array(rows, np.float32) * SCALE)
    return terms


def hard_pairs(terms: Floats, random: np.random.Generator) -> Floats:
    """Differences, a row per term, of pairs that a search must work to tell apart.

    Each is divided by its query's distance to the tenth nearest other photo.
    """
    photo_of = np.arange(len(terms)) // VIEWS
    differences = []
    for query in random.choice(len(terms), QUERIES, replace=False):
        others = terms[photo_of != photo_of[query]] - terms[query]
        distances = np.abs(others).sum(axis=1)
        order = np.argsort(distances, kind="stable")
        ranks = np.geomspace(20, len(order) // 3, PAIRS_PER_QUERY) * random.uniform(0.8, 1.25)
        differences.append(others[order[ranks.astype(int)]] / distances[order[9]])
    return np.ascontiguousarray(np.vstack(differences).T)


def merge_groups(pairs: Floats, count: int) -> tuple[Integers, Integers]:
    """From a group per term, joins the two that lose least, as if differences were Gaussian."""
    groups, signs = np.arange(len(pairs)), np.ones(len(pairs), int)
    moments = pairs @ pairs.T.astype(float)
    while len(moments) > count:
        own = np.diag(moments)
        loss = np.sqrt(own)[:, None] + np.sqrt(own) - np.sqrt(own[:, None] + own + 2 * abs(moments))
        np.fill_diagonal(loss, np.inf)
        kept, joined = sorted(divmod(int(loss.argmin()), len(loss)))
        sign = 1 if moments[kept, joined] >= 0 else -1
        moments[kept] += sign * moments[joined]
        moments[:, kept] += sign * moments[:, joined]
        moments = np.delete(np.delete(moments, joined, 0), joined, 1)
        signs[groups == joined] *= sign
        groups[groups == joined] = kept
        groups[groups > joined] -= 1
    return groups, signs


def add_up(terms: Floats, groups: Integers, signs: Integers) -> Floats:
    matrix = (groups == np.arange(groups.max() + 1)[:, None]) * signs
    sums: Floats = matrix.astype(np.float32) @ terms
    return sums


def urgency(sums: Floats) -> Floats:
    """Pairs count most where their bound lies near their threshold."""
    weights: Floats = np.exp(-((np.abs(sums).sum(axis=0) - 1) ** 2) / 0.1)
    return weights


def unclamped_shares(variances: Floats) -> Floats:
    return np.array([math.erf(REACH / math.sqrt(2 * max(1, each))) for each in variances])


def improve(
    terms: Floats, pairs: Floats, groups: Integers, signs: Integers, random: np.random.Generator
) -> None:
    """Moves each term to where it raises the bounds most, after clamping and rounding."""
    covariances, is_rounded = np.cov(terms.T), (terms % STEP).any(axis=0)
    sums = add_up(pairs, groups, signs)
    for _ in range(SWEEPS):
        weights = urgency(sums)
        weights /= weights.sum()
        for term in random.permutation(len(pairs)):
            sums[groups[term]] -= signs[term] * pairs[term]
            signs[term] = 0
            matrix = (groups == np.arange(GROUPS)[:, None]) * signs
            with_terms = matrix @ covariances
            variances = (with_terms * matrix).sum(axis=1)
            gains = np.array(
                [
                    np.abs(sums + sign * pairs[term])
                    @ weights
                    * unclamped_shares(
                        variances + 2 * sign * with_terms[:, term] + covariances[term, term]
                    )
                    for sign in (1, -1)
                ]
            )
            gains -= np.abs(sums) @ weights * unclamped_shares(variances)
            gains -= ROUNDING_LOSS * (is_rounded[term] & ~matrix[:, is_rounded].any(axis=1))
            is_negative, groups[term] = divmod(int(gains.argmax()), GROUPS)
            signs[term] = -1 if is_negative else 1
            sums[groups[term]] += signs[term] * pairs[term]


def put_colors_first(groups: Integers) -> Integers:
    shares = np.bincount(groups[:COLOR_TERMS], minlength=GROUPS) / np.bincount(groups)
    is_later = np.argsort(np.argsort(-shares, kind="stable")) >= COLOR_GROUPS
    renumbered: Integers = np.argsort(np.argsort(is_later, kind="stable"))[groups]
    return renumbered


def choose_offset(sums: Floats) -> int:
    """The whole number of steps that leaves the least excess."""
    offsets = STEP * np.arange(sums.min() // STEP - 1, sums.max() // STEP + 1)
    excesses = [np.abs(sums - sums.clip(at, at + MOST_STEPS * STEP)).sum() for at in offsets]
    return int(offsets[np.argmin(excesses)])


def train(terms: Floats, random: np.random.Generator) -> None:
    pairs = hard_pairs(terms, random)
    groups, signs = merge_groups(pairs, GROUPS)
    improve(terms, pairs, groups, signs, random)
    groups = put_colors_first(groups)
    sums = add_up(terms.T, groups, signs)
    if (sums % STEP).any(axis=1).sum() > MOST_ROUNDED_GROUPS:
        sys.exit("Too many groups need rounding.")
    definitions = [
        array("static const uint8_t rbir_sketch_groups[]", groups),
        array("static const int8_t rbir_sketch_signs[]", signs),
        array("static const int32_t rbir_sketch_offsets[]", np.array([*map(choose_offset, sums)])),
    ]
    job = "The groups of scheme photo's sketch."
    write_tables("sketch_tables.h", "scheme/photo/photo.h", job, definitions, "train/sketch.py")


def main(folders: list[str]) -> None:
    train(read_terms(folders, np.random.default_rng(1)), np.random.default_rng(2))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1:])
