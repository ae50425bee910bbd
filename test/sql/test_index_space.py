"""VACUUM gives room back, also under scans that are open."""

import psycopg
import pytest

import signatures
from plans import buffers_of, by_index, by_sequential_scan

CREATE = "CREATE TABLE t (id int, tenant int, sig bitsignature) WITH (autovacuum_enabled = off)"
ROWS = 12_000


def health(db):
    assert db.execute("SELECT skgraph_verify('t_sig_idx')").fetchone() == (True,)
    return db.execute("SELECT * FROM skgraph_health('t_sig_idx')").fetchone()


def size(db):
    return db.execute("SELECT pg_relation_size('t_sig_idx')").fetchone()[0]


@pytest.fixture(params=[("photo", "sig"), ("copy", "sig"), ("copy", "tenant, sig")], ids="-".join)
def sigs(request, db):
    """Table t, with NULLs and equal rows, of which nine in ten are deleted but not vacuumed."""
    scheme, columns = request.param
    generated = signatures.create_table(db, "source", scheme, ROWS)
    db.execute(f"""{CREATE}; INSERT INTO t
        SELECT id, id / 10 % 3,
            CASE WHEN id % 13 = 0 THEN '{generated[0]}' WHEN id % 7 > 0 THEN sig END
        FROM source; CREATE INDEX t_sig_idx ON t USING skgraph ({columns})""")
    assert health(db) == (ROWS, pytest.approx(1, abs=0.1), pytest.approx(1, abs=0.15), False)
    db.execute("DELETE FROM t WHERE id % 10 > 0")
    return generated


def test_a_thinned_index_searches_like_a_rebuilt_one_and_fills_again(db, sigs):
    searches = [
        f"SELECT sig <-> '{sigs[1]}' FROM t ORDER BY 1 LIMIT 10",
        f"SELECT count(*) FROM t WHERE emd_within(sig, '{sigs[1]}', 0.05)",
    ]

    def work():
        return buffers_of(db, "SET enable_seqscan = off", *searches, "RESET enable_seqscan")

    full = size(db)
    db.execute("VACUUM t")
    for search in searches:
        assert by_index(db, search) == by_sequential_scan(db, search)
    thinned = work()
    rows, size_ratio, search_ratio, should_reindex = health(db)
    assert (rows, should_reindex) == (ROWS // 10, True)
    assert search_ratio <= 2

    db.execute(
        "INSERT INTO t SELECT id, id / 10 % 3, sig FROM source WHERE id % 10 BETWEEN 1 AND 7"
    )
    assert health(db)[0] == 0.8 * ROWS
    assert size(db) <= 1.1 * full
    assert by_index(db, searches[1]) == by_sequential_scan(db, searches[1])

    db.execute("DELETE FROM t WHERE id % 10 > 0")
    db.execute("REINDEX INDEX t_sig_idx")
    assert size_ratio == pytest.approx(full / size(db), rel=0.3)
    # Signatures of photo stay where they are, so each that a search reads now has its own page.
    assert thinned <= 2.5 * work() or sigs[0].startswith("photo")


def test_open_scans_meet_each_row_once(db, sigs):
    queries = [
        f"SELECT id FROM t WHERE emd_within(sig, '{sigs[1]}', 1)",
        f"SELECT id FROM t ORDER BY sig <-> '{sigs[1]}'",
    ]
    cursors = {
        f"scan_{number}_{first}": (query, first)
        for number, query in enumerate(queries)
        for first in (1, 100, 600, 1100)
    }
    options = "-c enable_seqscan=off -c enable_bitmapscan=off -c jit=off -c work_mem=64kB"
    with psycopg.connect(dbname=db.info.dbname, options=options) as reader:
        found = {}
        for name, (query, first) in cursors.items():
            reader.execute(f"DECLARE {name} NO SCROLL CURSOR FOR {query}")
            found[name] = reader.execute(f"FETCH {first} FROM {name}").fetchall()
        used = "SELECT count(*) FROM skgraph_clusters('t_sig_idx') WHERE members > 0"
        (before,) = db.execute(used).fetchone()
        db.execute("VACUUM (TRUNCATE off) t")
        assert db.execute(used).fetchone()[0] < before / 4
        # These take the pages that were freed.
        db.execute("INSERT INTO t SELECT -id, 0, sig FROM source WHERE id <= 3000")
        for name, (query, _) in cursors.items():
            rows = found[name] + reader.execute(f"FETCH ALL FROM {name}").fetchall()
            expected = [row for row in by_sequential_scan(db, query) if row[0] > 0]
            assert sorted(rows) == sorted(expected), name


@pytest.mark.parametrize("change", ["merge", "split"])
def test_later_rounds_find_rows_that_have_moved_to_clusters_once_far(db, change):
    """A scan passes over the clusters that its earlier rounds have found to be far."""
    sigs = signatures.photos_in_a_cube(ROWS)
    db.execute(CREATE)
    with db.cursor().copy("COPY t (id, sig) FROM STDIN") as copy:
        copy.write("".join(f"{number}\t{sig}\n" for number, sig in enumerate(sigs)))
    db.execute("CREATE INDEX ON t USING skgraph (sig)")
    db.execute("DELETE FROM t WHERE id % 4 > 0")
    queries = [f"SELECT sig <-> '{sig}', id FROM t ORDER BY 1" for sig in sigs[:30]]
    expected = [by_sequential_scan(db, query) for query in queries]
    with psycopg.connect(dbname=db.info.dbname, options="-c enable_seqscan=off") as reader:
        for number, query in enumerate(queries):
            reader.execute(f"DECLARE scan_{number} NO SCROLL CURSOR FOR {query}")
            reader.execute(f"MOVE 1 IN scan_{number}")
        used = "SELECT count(*) FROM skgraph_clusters('t_sig_idx') WHERE members > 0"
        (before,) = db.execute(used).fetchone()
        if change == "merge":
            db.execute("VACUUM (TRUNCATE off) t")
        else:
            db.execute("INSERT INTO t SELECT -1, 0, sig FROM t, generate_series(1, 2)")
        assert abs(db.execute(used).fetchone()[0] - before) > before / 3
        for number, rows in enumerate(expected):
            found = reader.execute(f"FETCH 100 FROM scan_{number}").fetchall()
            assert [distance for distance, _ in found] == [distance for distance, _ in rows[1:101]]


@pytest.mark.parametrize("scheme", ["photo", "copy"])
def test_bursts_of_equal_rows_level_off(db, scheme):
    """The oldest rows make way for new ones, which come 250 alike at a time."""
    bursts, rounds = 8, 14
    sigs = signatures.generate(db, scheme, bursts * rounds)
    db.execute(f"{CREATE}; CREATE INDEX ON t USING skgraph (sig)")
    sizes = []
    for turn in range(rounds):
        db.execute(
            f"""INSERT INTO t SELECT {turn}, 0, sig FROM unnest(%s::bitsignature[]) sig,
                generate_series(1, 250) ORDER BY sig""",
            [sigs[turn * bursts : (turn + 1) * bursts]],
        )
        db.execute(f"DELETE FROM t WHERE id < {turn - 1}")
        db.execute("VACUUM t")
        sizes.append(size(db))
    assert health(db)[0] == 2 * bursts * 250
    assert sizes[-1] <= 1.1 * sizes[rounds // 2]
