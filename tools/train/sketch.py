#!/usr/bin/python3
"""Chooses the groups of scheme photo's sketch, for src/scheme/photo/generated/sketch_tables.c.

usage: tools/with-server tools/train/sketch.py FOLDER...

Any grouping gives exact searches; a good one gives fast ones. New tables need a new index format
version. The photos below the folders are used whole, cropped and as thumbnails. The committed
tables come from a sample of 1,000 ImageNet photos and 680 of INRIA Holidays.
"""

import io
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psycopg
from arrays import Floats, Integers
from PIL import Image
from tables import array

SCHEME_FOLDER = Path(__file__).parents[2] / "src/scheme/photo"
SCALE = 2 * 64 * 255  # RBIR_PHOTO_SCALE
GROUPS = 32  # RBIR_SKETCH_GROUPS
VIEWS = 8
QUERIES = 1000
PAIRS_PER_QUERY = 24
SWEEPS = 6
# A row that passes the whole sketch costs more than one that passes only its head.
WHOLE_WEIGHT = 2
# Sums beyond this many standard deviations from their mean are clamped.
SPREAD = 2.7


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


def gains(sums: Floats, term: Floats, weights: Floats) -> Floats:
    """What the weighted bounds gain if the term joins each sum, with each sign."""
    joined = np.array([np.abs(sums + sign * term) @ weights for sign in (1, -1)])
    gained: Floats = joined - np.abs(sums) @ weights
    return gained


def urgency(sums: Floats) -> Floats:
    """Pairs count most where their bound lies near their threshold."""
    weights: Floats = np.exp(-((np.abs(sums).sum(axis=0) - 1) ** 2) / 0.1)
    return weights


def improve(pairs: Floats, halves: Integers, signs: Integers, random: np.random.Generator) -> None:
    """Moves each term to where it raises both bounds most. Halves 2g and 2g + 1 make group g."""
    fine = add_up(pairs, halves, signs)
    for _ in range(SWEEPS):
        by_head, by_whole = urgency(fine[::2] + fine[1::2]), urgency(fine)
        for term in random.permutation(len(pairs)):
            fine[halves[term]] -= signs[term] * pairs[term]
            gain = gains(fine[::2] + fine[1::2], pairs[term], by_head).repeat(2, axis=1)
            gain += WHOLE_WEIGHT * gains(fine, pairs[term], by_whole)
            is_negative, halves[term] = divmod(int(gain.argmax()), len(fine))
            signs[term] = -1 if is_negative else 1
            fine[halves[term]] += signs[term] * pairs[term]


def choose_halves(pairs: Floats, random: np.random.Generator) -> tuple[Integers, Integers]:
    groups, signs = merge_groups(pairs, GROUPS)
    halves = 2 * groups
    for group in range(groups.max() + 1):
        members = np.flatnonzero(groups == group)
        halves[members] += merge_groups(pairs[members], 2)[0]
    improve(pairs, halves, signs, random)
    return halves, signs


def write(terms: Floats, halves: Integers, signs: Integers) -> None:
    groups, both_signs = halves // 2, np.array([signs, signs * (1 - 2 * (halves % 2))])
    sums = np.array([add_up(terms.T, groups, part) for part in both_signs])
    step = round(float(np.quantile(sums[0].std(axis=1), 0.8)) * 2 * SPREAD / 255)
    offsets = np.rint(sums.mean(axis=2) - 127.5 * step).astype(int)
    lines = [
        "/* The groups of scheme photo's sketch. Written by tools/train/sketch.py: do not edit. */",
        '#include "scheme/photo/sketch.h"\n\n/* clang-format off */',
        array("const uint8_t rbir_sketch_groups[]", groups),
        array("const int8_t rbir_sketch_signs[2][RBIR_PHOTO_TERMS]", both_signs),
        array("const int32_t rbir_sketch_offsets[2][RBIR_SKETCH_GROUPS]", offsets),
        f"const int32_t rbir_sketch_step = {step};\n",
    ]
    (SCHEME_FOLDER / "generated/sketch_tables.c").write_text("\n".join(lines))


def main(folders: list[str]) -> None:
    random = np.random.default_rng(1)
    terms = read_terms(folders, random)
    write(terms, *choose_halves(hard_pairs(terms, random), random))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1:])
