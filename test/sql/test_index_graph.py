"""Graph search is approximate, but stays in order, repeats no row, and never runs dry."""

import pytest

import signatures
from plans import buffers_of, by_index, by_sequential_scan

ROWS = 8000


@pytest.fixture(scope="module", params=["photo", "paper", "copy", "thinned"])
def queries(request, module_db):
    """Fills table t and gives signatures that are not in it. Thinned, its clusters are sparse."""
    db = module_db
    scheme = "photo" if request.param == "thinned" else request.param
    db.execute("DROP TABLE IF EXISTS t")
    sigs = signatures.create_table(db, "t", scheme, ROWS + 10, clusters=60)
    db.execute("DELETE FROM t WHERE id > %s", [ROWS])
    db.execute("UPDATE t SET sig = NULL WHERE id % 1000 = 0")
    db.execute("CREATE INDEX ON t USING skgraph (sig)")
    if request.param == "thinned":
        db.execute("DELETE FROM t WHERE id % 20 > 0")
    db.execute("VACUUM ANALYZE t")
    return sigs[ROWS:]


def by_graph(db, query, probes, **values):
    return by_index(db, query, skgraph__search="graph", skgraph__probes=probes, **values)


@pytest.mark.parametrize("work_mem", ["4MB", "64kB"])
@pytest.mark.parametrize("probes", [1, 8])
def test_goes_on_to_the_end_in_order(module_db, queries, probes, work_mem):
    for sig in queries[:4]:
        query = f"SELECT sig <-> '{sig}', id FROM t ORDER BY 1"
        found = by_graph(module_db, query, probes, work_mem=work_mem)
        expected = by_sequential_scan(module_db, query)
        kept = set(found)
        assert len(kept) == len(found)
        assert [d for d, _ in found] == [row[0] for row in expected if row in kept]
        # It may pass over rows while it has seen few clusters, but none from the middle on.
        assert kept >= set(expected[len(expected) // 2 :])


@pytest.mark.parametrize("probes", [1, 8])
def test_fills_a_limit_under_a_filter(module_db, queries, probes):
    (wanted,) = module_db.execute("SELECT count(sig) / 3 FROM t WHERE id % 3 = 0").fetchone()
    for sig in queries:
        query = f"SELECT sig <-> '{sig}' FROM t WHERE id % 3 = 0 ORDER BY 1 LIMIT {wanted}"
        assert len([d for (d,) in by_graph(module_db, query, probes) if d is not None]) == wanted


def recall_of(db, queries, probes):
    hits = 0
    for sig in queries:
        query = f"SELECT sig <-> '{sig}' FROM t ORDER BY 1 LIMIT 10"
        (tenth,) = by_index(db, query)[-1]
        hits += sum(d <= tenth for (d,) in by_graph(db, query, probes))
    return hits / (10 * len(queries))


def test_more_probes_find_more(module_db, queries, request):
    few, more, every = (recall_of(module_db, queries, probes) for probes in (1, 16, ROWS))
    assert max(few, 0.9) <= more <= every == 1
    assert few < more or request.node.callspec.params["queries"] != "photo"


@pytest.mark.parametrize("how", ["built", "grown"])
def test_recall_is_kept_for_queries_like_and_unlike_the_rows(db, how):
    """Few probes miss many, so the search must tell for itself how far to read."""
    rows = 16_000
    like = signatures.create_table(db, "source", "photo", rows + 40, clusters=16)[rows:]
    unlike = signatures.generate(db, "photo", 40, seed=1)
    fill, index = (
        f"INSERT INTO t TABLE source LIMIT {rows}",
        "CREATE INDEX ON t USING skgraph (sig)",
    )
    db.execute("CREATE TABLE t (LIKE source)")
    db.execute(f"{fill}; {index}" if how == "built" else f"{index}; {fill}")
    db.execute("ANALYZE t")
    assert recall_of(db, unlike, probes=8) < 0.9
    assert recall_of(db, like, probes=0) >= 0.99
    assert recall_of(db, unlike, probes=0) >= 0.99

    searches = [f"SELECT id FROM t ORDER BY sig <-> '{sig}' LIMIT 10" for sig in like]
    exact, usual, lower = (
        buffers_of(db, f"SET skgraph.search = graph; SET skgraph.recall = {recall}", *searches)
        for recall in (1, 0.99, 0.8)
    )
    assert lower < usual < exact


def test_a_build_in_little_memory_keeps_groups_together(db):
    """It clusters many parts, each alone. A group that lay in several would take more probes."""
    rows = 40_000
    queries = signatures.create_table(db, "t", "photo", rows + 100, clusters=250)[rows:]
    db.execute(f"DELETE FROM t WHERE id > {rows}; ANALYZE t")
    recalls = []
    for memory in ("64MB", "1MB"):
        db.execute(f"SET maintenance_work_mem = '{memory}'; DROP INDEX IF EXISTS built")
        db.execute("CREATE INDEX built ON t USING skgraph (sig)")
        recalls.append(recall_of(db, queries, probes=2))
    assert recalls[1] >= 0.92 * recalls[0]


def test_recall_is_kept_for_a_rows_own_variants(db):
    """They are its only near rows, and each lies in a cluster of its color."""
    sigs = signatures.photos_in_several_colors(40_000, colors=10)
    db.execute("CREATE TABLE t (sig bitsignature)")
    with db.cursor().copy("COPY t FROM STDIN") as copy:
        copy.write("\n".join(sigs) + "\n")
    db.execute("CREATE INDEX ON t USING skgraph (sig); ANALYZE t")
    assert recall_of(db, sigs[::400], probes=32) < 0.99 <= recall_of(db, sigs[::400], probes=0)


@pytest.mark.parametrize("scheme", signatures.SCHEMES)
def test_rows_left_out_by_their_bounds_are_seldom_hits(db, scheme):
    """A third of the clusters holds a query's whole group, so only such rows could be missed."""
    sigs = signatures.create_table(db, "t", scheme, 2 * ROWS + 50, clusters=60)
    db.execute("DELETE FROM t WHERE id > %s", [2 * ROWS])
    db.execute("CREATE INDEX ON t USING skgraph (sig)")
    (probes,) = db.execute("SELECT count(*) / 3 FROM skgraph_clusters('t_sig_idx')").fetchone()
    assert recall_of(db, sigs[2 * ROWS :], probes) >= 0.99
