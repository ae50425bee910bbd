"""Regionsets written out by hand, and tables of them."""

import re
import struct

import numpy as np

from plans import plan_of, settings

ENTRY = np.dtype([("word", "u1", 3), ("signature", "<u8"), ("pose", "<u4")])
FRAME = (0, 0, 1024, 1024)


def pose(x, y, size=8, angle=0):
    return x | y << 10 | size << 20 | angle << 25


def scatter(random, count, words=1 << 24):
    """Regions as rows of word, signature and pose, no two with one word."""
    regions = np.empty((count, 3), np.uint64)
    regions[:, 0] = random.choice(words, count, replace=False)
    regions[:, 1] = random.integers(0, 1 << 64, count, np.uint64)
    regions[:, 2] = pose(*random.integers(0, 1024, (2, count)), angle=random.integers(0, 64, count))
    return regions


def pack(regions, frame=FRAME):
    """The binary form. Of regions with one word, it keeps the first."""
    words, first = np.unique(regions[:, 0], return_index=True)
    entries = np.empty(len(words), ENTRY)
    entries["word"] = words.astype("<u4").view("u1").reshape(-1, 4)[:, :3]
    entries["signature"], entries["pose"] = regions[first, 1], regions[first, 2]
    return struct.pack("<B4i", 1, *frame) + entries.tobytes()


def literal(packed):
    return f"'{packed[0]}:{packed[1:].hex()}'::regionset"


def copy_in(db, table, rows):
    """Rows of an id and a packed set, or None."""
    with db.cursor().copy(f"COPY {table} (id, regions) FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(["int4", "bytea"])
        for row in rows:
            copy.write_row(row)


def uses_skregions(db, query):
    return re.search("Index Cond: .* && ", plan_of(db, query)) is not None


def both_ways(db, query, **values):
    """The rows of a query, which must be the same through the index and without it."""
    with settings(db, enable_seqscan="off", jit="off", **values):
        assert uses_skregions(db, query)
        indexed = db.execute(query, prepare=False).fetchall()
    with settings(db, enable_bitmapscan="off", jit="off"):
        assert not uses_skregions(db, query)
        assert indexed == db.execute(query, prepare=False).fetchall()
    return indexed


def candidates(db, table, packed, **values):
    """How many rows the index hands to the executor."""
    query = f"SELECT FROM {table} WHERE regions && {literal(packed)}"
    with settings(db, enable_seqscan="off", jit="off", **values):
        plan = db.execute(f"EXPLAIN (ANALYZE, FORMAT json) {query}").fetchone()[0]
    return plan[0]["Plan"]["Plans"][0]["Actual Rows"]
