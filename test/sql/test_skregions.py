"""skregions gives the rows of a sequential scan however it was filled, and few more to recheck."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psycopg
import pytest

from plans import plan_of, settings
from regionsets import both_ways, candidates, copy_in, literal, pack, pose, scatter

KINDS = 12
# So few words that strangers share some, and that a word's postings fill several pages.
WORDS = 3000
ORIGINALS = [scatter(np.random.default_rng([1, kind]), 60, WORDS) for kind in range(KINDS)]


def row(id):
    """Has up to 39 regions of the original of its kind, and a region that all rows have."""
    random = np.random.default_rng([2, id])
    if id % 50 == 49:
        return id, None if id % 100 == 49 else pack(scatter(random, 0))
    shared = random.permutation(ORIGINALS[id % KINDS])[: id // KINDS % 40]
    return id, pack(np.vstack([shared, ORIGINALS[0][:1], scatter(random, 20, WORDS)]))


def search(kind):
    return f"SELECT id FROM t WHERE regions && {literal(pack(ORIGINALS[kind]))} ORDER BY id"


def check(db, ids, **values):
    assert db.execute("SELECT skregions_verify('t_regions_idx')").fetchone() == (True,)
    for kind in range(0, KINDS, 3):
        found = {id for (id,) in both_ways(db, search(kind), **values)}
        of_kind = {id for id in ids if id % KINDS == kind and id % 50 != 49}
        assert {id for id in of_kind if id // KINDS % 40 >= 20} <= found
        assert found <= {id for id in of_kind if id // KINDS % 40 > 0}


def runs(db):
    query = "SELECT state, rows, dead_rows FROM skregions_runs('t_regions_idx') ORDER BY rows DESC"
    return db.execute(query).fetchall()


def index_bytes(db):
    return db.execute("SELECT pg_relation_size('t_regions_idx')").fetchone()[0]


@pytest.fixture
def table(db):
    db.execute("CREATE TABLE t (id integer, regions regionset) WITH (autovacuum_enabled = off)")
    return db


@pytest.fixture(scope="module")
def built(module_db):
    module_db.execute("CREATE TABLE t (id integer PRIMARY KEY, regions regionset)")
    copy_in(module_db, "t", map(row, range(3000)))
    module_db.execute("CREATE INDEX ON t USING skregions (regions); ANALYZE t")
    return module_db


@pytest.mark.parametrize("memory", ["1MB", "64MB"])
def test_built(built, memory):
    with settings(built, maintenance_work_mem=memory):
        built.execute("REINDEX INDEX t_regions_idx")
    assert runs(built) == [("sorted", 2940, 0)]
    check(built, range(3000))


def test_pairs_that_outgrow_work_mem(built):
    check(built, range(3000), work_mem="64kB")
    few, all = (candidates(built, "t", pack(ORIGINALS[0]), work_mem=m) for m in ("64kB", "4MB"))
    assert few == all < 3000 / KINDS


def test_pairs_that_outgrow_every_reading(table):
    """Each row has 40 of the query's regions at other places, and 64 kB hold 2,048 pairs."""
    random = np.random.default_rng(8)
    query = ORIGINALS[0][:40]
    moved = query.copy()
    moved[:, 2] = pose(*random.integers(0, 1024, (2, 1)))
    copy_in(table, "t", ((id, pack(moved if id else query)) for id in range(1000, -1, -1)))
    table.execute("CREATE INDEX ON t USING skregions (regions)")
    assert candidates(table, "t", pack(query), work_mem="4MB") == 1
    assert candidates(table, "t", pack(query), work_mem="64kB") == 1001 - 16 * (2048 // 40)
    assert both_ways(table, search(0), work_mem="64kB") == [(0,)]


def test_strangers_are_not_rechecked(built):
    assert candidates(built, "t", pack(scatter(np.random.default_rng(3), 2000, WORDS))) == 0


@pytest.mark.parametrize("limit", [16, 4096])
def test_grown(table, limit):
    table.execute(f"CREATE INDEX ON t USING skregions (regions) WITH (list_limit = {limit})")
    check(table, [])
    states = set()
    for end in range(5, 3001, 5):
        copy_in(table, "t", map(row, range(end - 5, end)))
        states |= {state for state, *_ in runs(table)}
        assert len(runs(table)) < 25
        if end % 750 == 0 or (end > 2000 and runs(table)[0][0] == "merging"):
            check(table, range(end))
    assert states == (
        {"open list", "full list", "sorted", "merging"} if limit == 16 else {"open list"}
    )


def test_largest_sets_and_words_at_both_ends(table):
    sets = [scatter(np.random.default_rng([4, id]), 4096) for id in range(4)]
    for regions in sets:
        regions[:2, 0] = 0, (1 << 24) - 1
    table.execute("CREATE INDEX ON t USING skregions (regions)")
    copy_in(table, "t", enumerate(map(pack, sets)))
    for statement in "SELECT", "REINDEX TABLE t":
        table.execute(statement)
        assert table.execute("SELECT skregions_verify('t_regions_idx')").fetchone() == (True,)
        query = f"SELECT id FROM t WHERE regions && {literal(pack(sets[2][:30]))}"
        assert both_ways(table, query) == [(2,)]


def test_many_rows_with_words_far_apart(table):
    """Row numbers then leave a page few bits for words."""
    common = scatter(np.random.default_rng(5), 16)
    table.execute(f"""INSERT INTO t SELECT id, {literal(pack(common[:1]))}
                      FROM generate_series(1, 70000) id""")
    copy_in(table, "t", [(0, pack(common))])
    table.execute("CREATE INDEX ON t USING skregions (regions)")
    assert table.execute("SELECT skregions_verify('t_regions_idx')").fetchone() == (True,)
    assert both_ways(table, f"SELECT id FROM t WHERE regions && {literal(pack(common))}") == [(0,)]


def test_churn_reuses_space(table):
    copy_in(table, "t", map(row, range(2000)))
    table.execute("CREATE INDEX ON t USING skregions (regions) WITH (list_limit = 256)")
    built_size, sizes = index_bytes(table), []
    for start in range(1000, 9000, 1000):
        table.execute("DELETE FROM t WHERE id < %s", [start])
        table.execute("VACUUM t")
        copy_in(table, "t", map(row, range(start + 1000, start + 2000)))
        sizes.append(index_bytes(table))
    check(table, range(8000, 10000))
    assert max(sizes) < 1.1 * sizes[3] < 1.8 * built_size

    table.execute("DELETE FROM t")
    table.execute("VACUUM t")
    assert runs(table) == []
    check(table, [])


def test_vacuum_gathers_runs_in_little_more_room_than_they_take(table):
    table.execute("CREATE INDEX ON t USING skregions (regions) WITH (list_limit = 64)")
    random = np.random.default_rng(6)
    copy_in(table, "t", ((id, pack(scatter(random, 4096))) for id in range(190)))
    before = index_bytes(table)
    assert len(runs(table)) > 9
    table.execute("VACUUM t")
    assert runs(table) == [("sorted", 190, 0)]
    assert index_bytes(table) < 1.25 * before
    assert table.execute("SELECT skregions_verify('t_regions_idx')").fetchone() == (True,)


def test_a_merge_of_mostly_dead_rows(table):
    """Its steps end for the pages that they have read, with little written."""
    copy_in(table, "t", map(row, range(3000)))
    table.execute("CREATE INDEX ON t USING skregions (regions) WITH (list_limit = 16)")
    table.execute("DELETE FROM t WHERE id NOT BETWEEN 400 AND 423")
    table.execute("VACUUM t")
    assert runs(table) == [("sorted", 24, 0)]
    assert table.execute("SELECT pages > 10 FROM skregions_runs('t_regions_idx')").fetchone()[0]
    check(table, range(400, 424))


def test_searches_beside_merges_that_reuse_their_pages(table):
    """Rows with the query's words but other signatures keep a search in the index for long."""
    random = np.random.default_rng(7)
    query, filler = scatter(random, 4000), scatter(random, 4000)
    filler[:, 0] = query[:, 0]
    table.execute(f"""
        CREATE INDEX ON t USING skregions (regions) WITH (list_limit = 256);
        CREATE TABLE sets AS SELECT {literal(pack(query))} AS query,
            {literal(pack(filler))} AS filler, {literal(pack(query[:20]))} AS wanted;
        INSERT INTO t SELECT -1, wanted FROM sets;
        SET enable_seqscan = off; SET jit = off""")

    def write():
        with psycopg.connect(dbname=table.info.dbname, autocommit=True) as writer:
            for turn in range(60):
                writer.execute(
                    f"INSERT INTO t SELECT {turn}, filler FROM sets, generate_series(1, 8)"
                )
                writer.execute(f"DELETE FROM t WHERE id = {turn - 3} AND id >= 0")
                writer.execute("VACUUM (INDEX_CLEANUP on, TRUNCATE off) t")

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        while not writing.done():
            assert table.execute("""
                SELECT count(*), skregions_verify('t_regions_idx') FROM generate_series(1, 10) n,
                    LATERAL (SELECT FROM t WHERE regions && (SELECT query FROM sets) AND n > 0
                             OFFSET 0) found""").fetchone() == (10, True)
        writing.result()


def test_a_few_dead_rows_are_only_marked(table):
    copy_in(table, "t", map(row, range(1000)))
    table.execute("CREATE INDEX ON t USING skregions (regions)")
    before = candidates(table, "t", pack(ORIGINALS[0]))
    table.execute(f"DELETE FROM t WHERE id % {KINDS} = 0")
    table.execute("VACUUM t")
    assert runs(table) == [("sorted", 980, 84)]
    assert before > 60
    assert candidates(table, "t", pack(ORIGINALS[0])) == 0


FIRST, SECOND = literal(pack(ORIGINALS[1])), literal(pack(ORIGINALS[2]))
BOTH = literal(pack(np.vstack(ORIGINALS[1:3])))


@pytest.mark.parametrize(
    "condition",
    [
        f"{FIRST} && regions",
        f"regions && {FIRST} AND id % 5 = 0",
        f"regions && {BOTH} AND regions && {SECOND}",
        f"regions && {FIRST} OR regions && {SECOND}",
        f"regions && {FIRST} OR id < 7",
        f"regions && ANY (ARRAY[{FIRST}, NULL, {SECOND}])",
        "regions && (SELECT regions FROM t WHERE id = 470)",
    ],
    ids=["commuted", "filtered", "and", "or", "or-btree", "any", "subquery"],
)
def test_conditions(built, condition):
    assert len(both_ways(built, f"SELECT id FROM t WHERE {condition} ORDER BY id")) > 20


@pytest.mark.parametrize("id", [49, 99, -1], ids=["null", "empty", "no-row"])
def test_nothing_to_ask_with(built, id):
    query = f"SELECT id FROM t WHERE regions && (SELECT regions FROM t WHERE id = {id})"
    assert both_ways(built, query) == []


def test_row_level_security(built):
    with built.transaction(force_rollback=True):
        built.execute("""ALTER TABLE t ENABLE ROW LEVEL SECURITY;
                         CREATE POLICY fifths ON t USING (id % 5 = 0);
                         SET LOCAL ROLE pg_read_all_data""")
        assert {id % 5 for (id,) in both_ways(built, search(1))} == {0}


def test_self_join(built):
    query = """SELECT a.id, b.id FROM t a JOIN t b ON a.regions && b.regions
               WHERE a.id BETWEEN 430 AND 460 ORDER BY 1, 2"""
    assert len(both_ways(built, query)) > 1000


def test_the_planner_takes_the_index_and_expects_few_rows(built):
    plan = built.execute(f"EXPLAIN (FORMAT json) {search(1)}").fetchone()[0][0]["Plan"]
    assert plan["Plan Rows"] == 2
    for query in search(1), "SELECT FROM t a JOIN t b ON a.regions && b.regions":
        assert "Bitmap Index Scan on t_regions_idx" in plan_of(built, query)
    assert "t_regions_idx" not in plan_of(
        built, f"SELECT FROM t WHERE regions && {FIRST} AND id = 1"
    )


def test_partial_expression_partitioned_and_temporary_indexes(db):
    db.execute("""
        CREATE TEMPORARY TABLE t (id integer, regions regionset) PARTITION BY HASH (id);
        CREATE TEMPORARY TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TEMPORARY TABLE t1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        CREATE INDEX ON t USING skregions (regions) WITH (list_limit = 16) WHERE id > 100;
        CREATE INDEX by_text ON t0 USING skregions ((regions::text::regionset))""")
    copy_in(db, "t", map(row, range(1000)))
    assert len(both_ways(db, search(1).replace("WHERE", "WHERE id > 200 AND"))) > 30
    assert (
        db.execute("""SELECT skregions_verify('t0_regions_idx'), skregions_verify('by_text'),
                                (SELECT amvalidate(c.oid) FROM pg_opclass c, pg_am a
                                 WHERE opcmethod = a.oid AND amname = 'skregions')""").fetchone()
        == (
            True,
            True,
            True,
        )
    )


@pytest.mark.parametrize("function", ["skregions_verify", "skregions_runs"])
def test_inspecting_takes_rights_and_such_an_index(built, function):
    with pytest.raises(psycopg.errors.WrongObjectType, match="not a skregions index"):
        built.execute(f"SELECT {function}('t_pkey')")
    with (
        pytest.raises(psycopg.errors.InsufficientPrivilege),
        settings(built, role="pg_read_all_data"),
    ):
        built.execute(f"SELECT {function}('t_regions_idx')")
