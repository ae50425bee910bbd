"""Counts the reuses that match their originals."""

import functools
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mean

from reuse.library import TO_ASK, TO_STORE, match, pdq_hashes, regions
from reuse.photos import opened, photos_in, saved
from reuse.reuses import GROUPS

# The name of the edit, and the files of the original and of its reuse.
Case = tuple[str, bytes, bytes]

PDQ_BITS = 31  # the distance that its makers advise
WAYS = {
    "reuse asked": (TO_STORE, TO_ASK),
    "reuse stored": (TO_ASK, TO_STORE),
    "both stored": (TO_STORE, TO_STORE),
}


def drawn_cases(group: str, paths: list[Path], others: list[Path]) -> Iterator[Case]:
    for path in paths:
        photo, file, dice = opened(path), path.read_bytes(), random.Random(path.name)
        another = functools.partial(lambda dice: opened(dice.choice(others)), dice)
        for name, reuse in GROUPS[group].items():
            original, reused = reuse(photo, another, dice)
            yield name, file if original is photo else saved(original), saved(reused)


def cases_in(folder: Path, paths: list[Path]) -> Iterator[Case]:
    """From FOLDER/EDIT/NAME.*, where NAME is that of an original."""
    originals = {path.stem: path for path in paths}
    for path in sorted(photos_in([folder]), key=lambda path: path.stem):
        yield path.parent.name, originals[path.stem].read_bytes(), path.read_bytes()


def report(title: str, cases: Iterable[Case]) -> None:
    extract, hashes = functools.lru_cache(8)(regions), functools.lru_cache(4)(pdq_hashes)
    caught: dict[str, list[list[bool]]] = defaultdict(list)
    for name, original, reused in cases:
        parts = [match(extract(original, a), extract(reused, b)) for a, b in WAYS.values()]
        bits = min((hashes(original)[0] ^ turned).bit_count() for turned in hashes(reused))
        caught[name].append([*(part is not None for part in parts), bits <= PDQ_BITS])
    caught["all"] = [row for rows in caught.values() for row in rows]
    print(
        f"\n{title + ', % caught':36}" + "".join(f"{way:>14}" for way in (*WAYS, "PDQ", "pictures"))
    )
    for name, rows in caught.items():
        shares = "".join(f"{100 * mean(column):14.1f}" for column in zip(*rows, strict=True))
        print(f"{name:36}{shares}{len(rows):14}", flush=True)
