"""Calls the C code of regions, without a server."""

import ctypes
from pathlib import Path

BUILT = Path(__file__).resolve().parents[2] / "build/bench-regions/library.so"
LIBRARY = ctypes.CDLL(str(BUILT))
LIBRARY.bench_read.restype = LIBRARY.bench_match.restype = LIBRARY.bench_pdq.restype = ctypes.c_bool
TO_STORE, TO_ASK = 0, 1
OUTPUT = ctypes.create_string_buffer(1 << 16)


class SharedPart(ctypes.Structure):
    _fields_ = (
        ("is_shared", ctypes.c_bool),
        ("mirrored", ctypes.c_bool),
        ("matches", ctypes.c_int),
        ("a_box", ctypes.c_int32 * 4),
        ("b_box", ctypes.c_int32 * 4),
    )


class SearchCounts(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_int64) for name in ("postings", "pairs", "candidates"))


def sized(data: bytes) -> tuple[bytes, ctypes.c_size_t]:
    return data, ctypes.c_size_t(len(data))


def read(file: bytes, purpose: int) -> None:
    if not LIBRARY.bench_read(*sized(file), purpose):
        raise ValueError("not a readable image")


def extract_last_read(purpose: int) -> bytes:
    return ctypes.string_at(OUTPUT, LIBRARY.bench_extract(purpose, OUTPUT))


def regions(file: bytes, purpose: int) -> bytes:
    read(file, purpose)
    return extract_last_read(purpose)


def match(a: bytes, b: bytes) -> SharedPart | None:
    part = SharedPart()
    return part if LIBRARY.bench_match(*sized(a), *sized(b), ctypes.byref(part)) else None


def pdq_hashes(file: bytes) -> list[int]:
    """In eight orientations, the upright one first."""
    if not LIBRARY.bench_pdq(*sized(file), OUTPUT):
        raise ValueError("not a readable image")
    return [int.from_bytes(OUTPUT.raw[start : start + 32]) for start in range(0, 256, 32)]


class InvertedFile:
    """Only the one made last is usable."""

    def __init__(self, sets: list[bytes]) -> None:
        self.sets = sets
        self.counts = SearchCounts()
        self.found = (ctypes.c_int32 * len(sets))()
        sizes = (ctypes.c_size_t * len(sets))(*map(len, sets))
        LIBRARY.bench_index((ctypes.c_char_p * len(sets))(*sets), sizes, len(sets))

    def candidates(self, query: bytes) -> list[int]:
        count = LIBRARY.bench_search(*sized(query), self.found, ctypes.byref(self.counts))
        return list(self.found[:count])

    def search(self, query: bytes) -> dict[int, SharedPart]:
        parts = {row: match(self.sets[row], query) for row in self.candidates(query)}
        return {row: part for row, part in parts.items() if part}
