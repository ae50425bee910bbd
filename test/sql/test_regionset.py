"""The type regionset: its text and binary forms, and what it refuses."""

import struct

import numpy as np
import psycopg
import pytest

from regionsets import copy_in, literal, pack, scatter

# One region: word 0x030201, signature 0x0b0a090807060504, pose 0x0f0e0d0c, in a frame of 640 x 480.
HEADER = "00000000" "00000000" "80020000" "e0010000"  # fmt: skip
ENTRY = "0102030405060708090a0b0c0d0e0f"
SOME = pack(scatter(np.random.default_rng(1), 264))


def test_text_and_binary_forms(module_db):
    query = """SELECT r::text, regionset_send(r), region_count(r), region_frame(r)::text
               FROM CAST(%s AS regionset) r"""
    assert module_db.execute(query, [f"1:{HEADER}{ENTRY.upper()}"]).fetchone() == (
        f"1:{HEADER}{ENTRY}",
        bytes.fromhex(f"01{HEADER}{ENTRY}"),
        1,
        "(640,480),(0,0)",
    )


def test_a_stored_set_comes_back_whole(db):
    db.execute("CREATE TABLE t (id integer, regions regionset)")
    copy_in(db, "t", [(1, SOME), (1, SOME), (2, None)])
    assert db.execute(f"""SELECT id, regionset_send(regions), regions = {literal(SOME)}
                          FROM (SELECT DISTINCT * FROM t) t ORDER BY id""").fetchall() == [
        (1, SOME, True),
        (2, None, None),
    ]


MALFORMED = {
    "of a later version": b"\2" + SOME[1:],
    "without a header": SOME[:9],
    "cut inside an entry": SOME[:-1],
    "with entries out of order": SOME[:17] + SOME[32:47] + SOME[17:32],
    "with an entry twice": SOME[:32] + SOME[17:32],
    "with a frame inside out": struct.pack("<B4i", 1, 9, 9, 0, 0),
    "with too many entries": pack(scatter(np.random.default_rng(2), 4097)),
}


@pytest.mark.parametrize("name", MALFORMED)
def test_malformed_sets_are_refused(module_db, name):
    with pytest.raises(psycopg.errors.InvalidTextRepresentation) as as_text:
        module_db.execute(f"SELECT {literal(MALFORMED[name])}")
    module_db.execute("CREATE TABLE IF NOT EXISTS t (id integer, regions regionset)")
    with pytest.raises(psycopg.errors.InvalidBinaryRepresentation) as as_bytes:
        copy_in(module_db, "t", [(1, MALFORMED[name])])
    assert as_text.value.diag.message_detail.endswith(".")
    assert as_text.value.diag.message_detail == as_bytes.value.diag.message_detail
    assert len(as_text.value.diag.message_primary) < 100


@pytest.mark.parametrize(
    "text", ["", "1", ":", HEADER, f"1:{HEADER}0", f"1:{HEADER} ", f"1:{HEADER}zz", "photo:00", "é"]
)
def test_malformed_text_is_refused(module_db, text):
    with pytest.raises(psycopg.errors.InvalidTextRepresentation, match="regionset"):
        module_db.execute("SELECT %s::regionset", [text])


def test_changed_text_is_refused_or_read_back(module_db):
    random = np.random.default_rng(3)
    outcomes = set()
    for _ in range(500):
        text = list(f"1:{SOME[1:77].hex()}")
        start = random.integers(len(text))
        text[start : start + random.integers(3)] = random.choice(list("0f:x "), random.integers(3))
        try:
            query = "SELECT r::text, (r && r) IS NOT NULL FROM CAST(%s AS regionset) r"
            assert module_db.execute(query, ["".join(text)]).fetchone() == ("".join(text), True)
            outcomes.add("read")
        except psycopg.errors.InvalidTextRepresentation:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
