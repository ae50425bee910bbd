"""The index's work and size under equal rows, inserts and churn. Work is counted in buffers."""

import pytest

import signatures
from plans import buffers_of, by_index, by_sequential_scan

CREATE = "CREATE TABLE t (id int, sig bitsignature) WITH (autovacuum_enabled = off)"
INDEX = "CREATE INDEX ON t USING skgraph (sig)"


def size(db):
    return db.execute("SELECT pg_relation_size('t_sig_idx')").fetchone()[0]


def size_over_rebuilt(db):
    assert db.execute("SELECT skgraph_verify('t_sig_idx')").fetchone() == (True,)
    before = size(db)
    db.execute("REINDEX INDEX t_sig_idx")
    return before / size(db)


@pytest.mark.parametrize("scheme", ["photo", None])
def test_equal_rows_take_linear_work(db, scheme):
    same, other = signatures.generate(db, scheme or "copy", 2)
    value = f"'{same}'" if scheme else "NULL"
    # With so little memory, the larger build makes several clusters of duplicates.
    db.execute("SET enable_seqscan = off; SET jit = off; SET maintenance_work_mem = '8MB'")

    def work(rows):
        fill = f"INSERT INTO t SELECT id, {value} FROM generate_series(1, {rows}) AS id"
        db.execute(f"DROP TABLE IF EXISTS t; {CREATE}; {INDEX}")
        counts = {"insert": buffers_of(db, fill)}
        db.execute("DROP INDEX t_sig_idx")
        counts["build"] = buffers_of(db, INDEX)
        for name, query in {
            "nearest": f"SELECT id FROM t ORDER BY sig <-> '{other}' LIMIT 10",
            "all": f"SELECT id FROM t ORDER BY sig <-> '{same}'",
            "within": f"SELECT id FROM t WHERE emd_within(sig, '{same}', 0)",
        }.items():
            counts[name] = buffers_of(db, f"SELECT count(*) FROM ({query}) AS found")
        counts["vacuum"] = buffers_of(db, "DELETE FROM t WHERE id % 2 = 0", "VACUUM t")
        counts["refill"] = buffers_of(db, f"{fill} WHERE id % 2 = 0")
        found = by_index(db, f"SELECT count(*) FROM (SELECT FROM t ORDER BY sig <-> '{same}') s")
        assert found == [(rows,)]
        return counts

    # Ten times the rows: quadratic work would grow a hundredfold.
    small, large = work(10_000), work(100_000)
    assert {
        step: large[step] / small[step] for step in small if large[step] > 15 * small[step]
    } == {}


def test_ties_come_whole(db):
    """Whatever the plan, ORDER BY distance, id gives the same rows."""
    sigs = signatures.generate(db, "photo", 5)
    db.execute(f"{CREATE}; {INDEX}")
    db.execute(
        """INSERT INTO t SELECT id * 7919 %% 3001, (%s::bitsignature[])[1 + id %% 5]
           FROM generate_series(1, 3000) AS id""",
        [sigs],
    )
    ranked = f"SELECT id, sig <-> '{sigs[0]}' AS distance FROM t ORDER BY distance"
    expected = by_sequential_scan(db, f"{ranked}, id LIMIT 700")
    tied = f"SELECT * FROM ({ranked} FETCH FIRST 700 ROWS WITH TIES) s ORDER BY 2, 1 LIMIT 700"
    assert by_index(db, tied) == expected
    if db.info.server_version >= 170000:
        assert by_index(db, f"{ranked}, id LIMIT 700", enable_sort="off") == expected


@pytest.mark.parametrize("scheme", signatures.SCHEMES)
def test_rows_beside_many_equal_ones_share_pages(db, scheme):
    sigs = signatures.create_table(db, "source", scheme, 4000, clusters=400)
    db.execute(f"{CREATE}; SET maintenance_work_mem = '1MB'")
    db.execute(f"INSERT INTO t SELECT id, '{sigs[0]}' FROM generate_series(1, 50000) AS id")
    db.execute(INDEX)
    db.execute("INSERT INTO t TABLE source")
    assert size_over_rebuilt(db) < 1.3


@pytest.mark.parametrize("value", ["NULL", "(SELECT sig FROM source)"], ids=["nulls", "equal"])
def test_churn_of_equal_rows_reuses_pages(db, value):
    signatures.create_table(db, "source", "photo", 1)
    db.execute(f"{CREATE}; {INDEX}")
    sizes = []
    for turn in range(1, 9):
        db.execute(f"INSERT INTO t SELECT {turn}, {value} FROM generate_series(1, 3000)")
        db.execute(f"DELETE FROM t WHERE id < {turn}")
        db.execute("VACUUM t")
        sizes.append(size(db))
    assert db.execute("SELECT skgraph_verify('t_sig_idx')").fetchone() == (True,)
    assert sizes[-1] <= 1.05 * sizes[3]


@pytest.mark.parametrize("vacuums_between", [True, False])
@pytest.mark.parametrize("scheme", signatures.SCHEMES)
def test_replacing_half_the_rows_ten_times(db, scheme, vacuums_between):
    """Without a VACUUM between deleting and inserting, the index must hold 1.5 times the rows."""
    rows = 4000
    signatures.create_table(db, "source", scheme, 6 * rows, clusters=100)
    db.execute(f"{CREATE}; INSERT INTO t SELECT * FROM source WHERE id <= {rows}; {INDEX}")
    for first in range(rows, 6 * rows, rows // 2):
        chosen = f"SELECT id FROM t ORDER BY hashint4(id + {first}) LIMIT {rows // 2}"
        db.execute(f"DELETE FROM t WHERE id IN ({chosen})")
        if vacuums_between:
            db.execute("VACUUM t")
        db.execute(
            f"INSERT INTO t SELECT * FROM source ORDER BY id OFFSET {first} LIMIT {rows // 2}"
        )
        db.execute("VACUUM t")
    assert size_over_rebuilt(db) <= 1.5


@pytest.mark.parametrize("order", ["id", "class"])
def test_grown_index_clusters_like_a_rebuilt_one(db, order):
    """A search through a tenth of the clusters shows how well they group the rows."""
    sigs = signatures.create_table(db, "source", "photo", 8040, clusters=30)
    db.execute(f"{CREATE}; {INDEX}")
    db.execute(f"""
        INSERT INTO t SELECT id, sig FROM source a, LATERAL (
            SELECT id AS class FROM source b WHERE id <= 60 ORDER BY a.sig <-> b.sig LIMIT 1) b
        WHERE id <= 8000 ORDER BY {order}""")
    searches = [f"SELECT sig <-> '{sig}' FROM t ORDER BY 1 LIMIT 10" for sig in sigs[-40:]]
    limits = [by_index(db, search)[-1] for search in searches]

    def hits():
        (probes,) = db.execute("SELECT count(*) / 10 FROM skgraph_clusters('t_sig_idx')").fetchone()
        return sum(
            distance <= limit
            for search, limit in zip(searches, limits, strict=True)
            for distance in by_index(db, search, skgraph__search="graph", skgraph__probes=probes)
        )

    grown = hits()
    assert size_over_rebuilt(db) <= 1.5
    assert grown >= 0.9 * hits()


def test_content_that_moves_on_reuses_empty_clusters(db):
    """Each turn's rows lie far from all earlier ones, whose clusters VACUUM has emptied."""
    db.execute(f"{CREATE}; {INDEX}")
    counts = []
    for turn in range(12):
        sigs = signatures.generate(db, "photo", 2000, seed=turn, clusters=3)
        db.execute(f"INSERT INTO t SELECT {turn}, unnest(%s::bitsignature[])", [sigs])
        db.execute(f"DELETE FROM t WHERE id < {turn}")
        db.execute("VACUUM t")
        counts += db.execute("SELECT count(*) FROM skgraph_clusters('t_sig_idx')").fetchone()
        query = f"SELECT sig <-> '{sigs[0]}' FROM t ORDER BY 1 LIMIT 100"
        assert by_index(db, query) == by_sequential_scan(db, query)
    assert db.execute("SELECT skgraph_verify('t_sig_idx')").fetchone() == (True,)
    # Growth stops. Without reuse, twice the turns would take about twice the clusters.
    assert counts[-1] <= 1.15 * counts[5]


def test_content_that_drifts_reuses_thinned_clusters(db):
    """Each turn brings new kinds of rows, and leaves a few of every earlier kind."""
    db.execute(f"{CREATE}; {INDEX}")
    for turn in range(12):
        sigs = signatures.generate(db, "photo", 3000, seed=turn, clusters=6)
        if turn > 1:
            chosen = f"SELECT id FROM t ORDER BY hashint4(id + {turn}) LIMIT 3000"
            db.execute(f"DELETE FROM t WHERE id IN ({chosen})")
        db.execute(
            f"""INSERT INTO t SELECT {turn * 3000} + place, sig
                FROM unnest(%s::bitsignature[]) WITH ORDINALITY AS new (sig, place)""",
            [sigs],
        )
        db.execute("VACUUM t")
    assert size_over_rebuilt(db) <= 1.5
