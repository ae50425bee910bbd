"""Under a filter outside the index, a search falls back on a sort, and loses or repeats no row."""

import threading

import psycopg
import pytest

import signatures
from plans import by_sequential_scan, plan_of, settings

ROWS = 8000
# By a row's place in the order of distance. The planner expects half the rows to pass each.
NONE, FAR, NEAR_AND_FAR = "place < 0", "place > 7000", "place IN (2, 3, 9) OR place > 7000"
FILTERS = [NONE, FAR, NEAR_AND_FAR, "place = 5", "place = 1 OR sig IS NULL"]


@pytest.fixture(scope="module")
def q(module_db):
    """Table t has each signature four times, and some NULLs. Table parts has the same rows."""
    sigs = signatures.create_table(module_db, "source", "photo", ROWS // 4)
    module_db.execute(f"""
        CREATE TABLE t AS
        SELECT *, row_number() OVER (ORDER BY sig <-> '{sigs[0]}', id)::int AS place
        FROM (SELECT (id * 4 + n)::int AS id, CASE WHEN id % 50 > 0 THEN sig END AS sig
              FROM source, generate_series(0, 3) n) rows ORDER BY hashint4(id);
        CREATE TABLE parts (LIKE t) PARTITION BY LIST ((id % 3));
        CREATE TABLE part_0 PARTITION OF parts FOR VALUES IN (0);
        CREATE TABLE part_1 PARTITION OF parts FOR VALUES IN (1);
        CREATE TABLE part_2 PARTITION OF parts FOR VALUES IN (2);
        INSERT INTO parts SELECT * FROM t;
        CREATE TABLE places AS SELECT id, place FROM t;
        ALTER TABLE places ADD PRIMARY KEY (id);
        CREATE INDEX ON t USING skgraph (sig);
        CREATE INDEX ON parts USING skgraph (sig);
        ANALYZE; SET jit = off; SET max_parallel_workers_per_gather = 0""")
    return f"'{sigs[0]}'"


def search(q, condition, end="LIMIT 10", table="t", columns=""):
    return f"""SELECT sig <-> {q} AS distance, id {columns} FROM {table}
               WHERE coalesce({condition}, false) ORDER BY distance {end}"""


def nodes_in(plan):
    yield plan
    for child in plan.get("Plans", []):
        yield from nodes_in(child)


def children_of_fallback(db, statement):
    explained = db.execute(f"EXPLAIN (ANALYZE, VERBOSE, BUFFERS, FORMAT JSON) {statement}")
    nodes = nodes_in(explained.fetchone()[0][0]["Plan"])
    (node,) = (each for each in nodes if each.get("Custom Plan Provider") == "skgraph fallback")
    return [child for child in node["Plans"] if child["Parent Relationship"] == "children"]


def sorts_of(db, statement):
    return children_of_fallback(db, statement)[1]["Actual Loops"]


def check(db, statement, all_passing, found=None):
    """Any of the rows that tie with the last may be returned, but none twice."""
    found = db.execute(statement).fetchall() if found is None else found
    expected = by_sequential_scan(db, statement)
    assert [row[0] for row in found] == [row[0] for row in expected], statement
    assert len({row[:2] for row in found}) == len(found), statement
    assert {row[:2] for row in found} <= set(by_sequential_scan(db, all_passing)), statement


@pytest.mark.parametrize("table", ["t", "parts"])
@pytest.mark.parametrize("condition", FILTERS)
def test_equals_a_sequential_scan(module_db, q, table, condition):
    for end in "LIMIT 10", "LIMIT 9 OFFSET 4", "FETCH FIRST 6 ROWS WITH TIES", "LIMIT 9 FOR SHARE":
        statement = search(q, condition, end, table)
        assert sorts_of(module_db, statement) == 1
        check(module_db, statement, search(q, condition, "", table))


@pytest.mark.parametrize("table", ["t", "parts"])
def test_a_cut_may_come_at_any_row(module_db, q, table):
    """Two of each four equal rows pass, and the budget moves with the cost of a page."""
    statement = search(q, "id % 2 = 0", "LIMIT 400", table)
    expected, cuts = by_sequential_scan(module_db, statement), set()
    for page_cost in range(20, 51):
        with settings(module_db, seq_page_cost=page_cost / 10, cursor_tuple_fraction=0.0001):
            cursor = f"DECLARE c CURSOR FOR {search(q, 'id % 2 = 0', '', table)}"
            scan, sort = children_of_fallback(module_db, cursor)
            module_db.execute(cursor)
            found = [row for _ in range(4) for row in module_db.execute("FETCH 100 IN c")]
        assert sort["Actual Loops"] == 1
        assert sorted(found) == sorted(expected)
        cuts.add(scan["Actual Rows"])
    assert len(cuts) > 10
    assert max(cuts) < 400


def test_a_run_of_equal_rows_is_finished_or_not_begun(db):
    sigs = signatures.generate(db, "photo", 2)
    db.execute(f"""CREATE TABLE t AS SELECT id, (CASE WHEN id <= 4000 THEN '{sigs[0]}'
                       ELSE '{sigs[1]}' END)::bitsignature AS sig FROM generate_series(1, 8000) id;
                   CREATE INDEX ON t USING skgraph (sig); ANALYZE t""")
    for q in f"'{sigs[0]}'", "(SELECT NULL::bitsignature)":
        for passing in "1, 3999, 7000", "3999, 7000":
            statement = search(q, f"id IN ({passing})")
            assert "skgraph fallback" in plan_of(db, statement)
            assert sorted(db.execute(statement)) == sorted(by_sequential_scan(db, statement))


def test_the_scan_stops_early_and_the_sort_is_bounded(module_db, q):
    scan, sort = children_of_fallback(module_db, search(q, NEAR_AND_FAR))
    assert scan["Index Name"] == "t_sig_idx"
    assert scan["Rows Removed by Filter"] < ROWS / 10
    assert sort["Sort Method"] == "top-N heapsort"


def test_the_scan_gives_up_before_it_ranks_all_rows(module_db, q):
    """With so little memory, the scan would soon sort all of them on disk."""
    with settings(module_db, work_mem="64kB", seq_page_cost=12):
        scan, sort = children_of_fallback(module_db, search(q, NEAR_AND_FAR))
        check(module_db, search(q, NEAR_AND_FAR), search(q, NEAR_AND_FAR, ""))
    assert (scan["Temp Written Blocks"], sort["Actual Loops"]) == (0, 1)


def test_no_sort_runs_where_near_rows_pass(module_db, q):
    assert sorts_of(module_db, search(q, "id % 5 = 0")) == 0


def test_a_second_key(module_db, q):
    if module_db.info.server_version < 170000:
        pytest.skip("older servers do not use the index for this order")
    for condition in NEAR_AND_FAR, "place % 20 < 2":
        statement = search(q, condition, ", id DESC LIMIT 20")
        with settings(module_db, random_page_cost=1):
            assert "Incremental Sort" in plan_of(module_db, statement)
            assert sorts_of(module_db, statement) == 1
            found = module_db.execute(statement).fetchall()
        assert found == by_sequential_scan(module_db, statement)


@pytest.mark.parametrize("condition", [NONE, NEAR_AND_FAR])
@pytest.mark.parametrize(
    "source",
    [
        "t JOIN places p USING (id) WHERE {}",
        "t LEFT JOIN places p USING (id) WHERE {}",
        "t WHERE id IN (SELECT id FROM places p WHERE {})",
        "t WHERE NOT EXISTS (SELECT FROM places p WHERE p.id = t.id AND NOT {})",
        "t WHERE id NOT IN (SELECT id FROM places p WHERE NOT {})",
    ],
)
def test_a_filter_from_another_table(module_db, q, source, condition):
    source = source.format(f"coalesce({condition.replace('place', 'p.place')}, false)")
    statement = f"SELECT sig <-> {q}, id FROM {source} ORDER BY 1"
    assert sorts_of(module_db, f"{statement} LIMIT 7") == 1
    check(module_db, f"{statement} LIMIT 7", statement)


@pytest.mark.parametrize(
    "columns",
    [
        "DISTINCT sig <-> {q}",
        "DISTINCT ON (1) sig <-> {q}, sig",
        "sig <-> {q}, rank() OVER w, lead(sig <-> {q}, 2) OVER w, count(*) OVER w",
    ],
)
def test_below_distinct_and_windows(module_db, q, columns):
    statement = f"""SELECT {columns.format(q=q)} FROM t WHERE coalesce({NEAR_AND_FAR}, false)
                    WINDOW w AS (ORDER BY sig <-> {q}) ORDER BY 1 LIMIT 7"""
    assert sorts_of(module_db, statement) == 1
    assert module_db.execute(statement).fetchall() == by_sequential_scan(module_db, statement)


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT sig <-> {q}, t, ctid, tableoid FROM t WHERE {where} AND now() IS NOT NULL {end}",
        "SELECT sig <-> {q} FROM (TABLE part_0 UNION ALL TABLE part_1) u WHERE {where} {end}",
        """WITH kinds AS MATERIALIZED (SELECT id % 2 AS kind FROM source GROUP BY 1 LIMIT 2)
           SELECT sig <-> {q} FROM t JOIN kinds ON kind <= id % 2 WHERE {where} {end}""",
        "SELECT emd({q}, sig) FROM t WHERE {where} ORDER BY 1 LIMIT (SELECT 7) OFFSET NULL",
        "SELECT sig <-> {q} FROM t WHERE {where} AND sig <-> {q} < 0.9 {end}",
        """SELECT ARRAY(SELECT sig <-> {q} FROM t WHERE id NOT IN (
               SELECT id FROM places WHERE place BETWEEN 2 * n AND 7000 + n) {end})
           FROM generate_series(1, 4) n""",
        """SELECT ARRAY(SELECT sig <-> {q} FROM t WHERE {where} ORDER BY 1 LIMIT 3 * n)
           FROM generate_series(1, 4) n""",
    ],
)
def test_other_shapes(module_db, q, statement):
    where = f"coalesce({NEAR_AND_FAR}, false)"
    statement = statement.format(q=q, where=where, end="ORDER BY 1 LIMIT 7")
    assert sorts_of(module_db, statement) > 0
    assert sorted(module_db.execute(statement)) == sorted(by_sequential_scan(module_db, statement))


def test_each_outer_row_starts_afresh(module_db, q):
    statement = f"""
        SELECT n, array_agg(distance) FROM generate_series(1, 9) n,
            LATERAL (SELECT sig AS own FROM source WHERE id = n OFFSET 0) query,
            LATERAL ({search("own", "n % 3 = 0 OR id % 1000 < n", "LIMIT n + 5")}) hits
        GROUP BY n ORDER BY n"""
    with settings(module_db, seq_page_cost=4):
        assert 0 < sorts_of(module_db, statement) < 9
        found = module_db.execute(statement).fetchall()
    assert found == by_sequential_scan(module_db, statement)


def test_a_generic_plan(module_db, q):
    with settings(module_db, plan_cache_mode="force_generic_plan", seq_page_cost=4):
        module_db.execute(f"PREPARE s AS {search('$1', 'place > $2', 'LIMIT $3')}")
        for after, rows, sorts in (7000, 8, 1), (0, 8, 0), (7000, "NULL", 1), (9000, 1, 1):
            statement = f"EXECUTE s({q}, {after}, {rows})"
            assert sorts_of(module_db, statement) == sorts
            expected = by_sequential_scan(module_db, search(q, f"place > {after}", f"LIMIT {rows}"))
            assert sorted(module_db.execute(statement), key=str) == sorted(expected, key=str)


def test_a_limit_that_is_also_a_column(module_db, q):
    page = search(q, NEAR_AND_FAR, "LIMIT 7 OFFSET 4 * {0} + 3", columns=", {0}")
    with settings(module_db, plan_cache_mode="force_generic_plan"):
        module_db.execute(f"PREPARE page (int8) AS {page.format('$1')}")
        assert sorts_of(module_db, "EXECUTE page(1)") == 1
        found = module_db.execute("EXECUTE page(1)").fetchall()
    expected = by_sequential_scan(module_db, page.format(1))
    assert [(d, n) for d, _, n in found] == [(d, n) for d, _, n in expected]


def test_a_recursive_query(module_db, q):
    statement = f"""
        WITH RECURSIVE steps (distance, n) AS (SELECT 0::float8, 0 UNION ALL (
            SELECT sig <-> {q}, n + 1 FROM t JOIN steps ON coalesce(place - n IN (2, 7500), false)
            WHERE n < 1 ORDER BY 1 LIMIT 2))
        TABLE steps"""
    assert "Index Scan using t_sig_idx" in plan_of(module_db, statement)
    assert module_db.execute(statement).fetchall() == by_sequential_scan(module_db, statement)


def test_a_hashed_subquery_follows_its_parameter(module_db, q):
    """Only the sort reaches the subquery for the first b, and only the scan for the second."""
    statement = f"""
        SELECT ARRAY(SELECT ARRAY(
            SELECT sig <-> {q} FROM t WHERE coalesce(place > b, false)
            AND id NOT IN (SELECT id FROM places WHERE place <= 4 * a) ORDER BY 1 LIMIT 5)
        FROM unnest(ARRAY[7000, 0]) b) FROM generate_series(1, 3) a"""
    with settings(module_db, seq_page_cost=2, random_page_cost=1.1):
        assert sorts_of(module_db, statement) == 3
        found = module_db.execute(statement).fetchall()
    assert found == by_sequential_scan(module_db, statement)


def test_a_cursor_scrolls_and_rewinds(module_db, q):
    statement = search(q, NEAR_AND_FAR, "LIMIT 11")
    expected = sorted(by_sequential_scan(module_db, statement))
    with module_db.transaction():
        assert sorts_of(module_db, f"DECLARE c SCROLL CURSOR FOR {statement}") == 1
        module_db.execute(f"DECLARE c SCROLL CURSOR FOR {statement}")
        for fetch in "FETCH ALL", "FETCH BACKWARD ALL", "FETCH ALL":
            assert sorted(module_db.execute(f"{fetch} IN c")) == expected


@pytest.mark.parametrize(("leader", "tuple_cost"), [("on", 0), ("off", 0), ("on", 1)])
def test_workers_sort(module_db, q, leader, tuple_cost):
    """Even if gathering all rows would be dear, since the LIMIT takes only a few."""
    statement = search(q, NEAR_AND_FAR)
    with settings(
        module_db,
        max_parallel_workers_per_gather=2,
        parallel_leader_participation=leader,
        min_parallel_table_scan_size=0,
        parallel_setup_cost=0,
        parallel_tuple_cost=tuple_cost,
    ):
        sort = children_of_fallback(module_db, statement)[1]
        assert (sort["Node Type"], sort["Actual Loops"]) == ("Gather Merge", 1)
        check(module_db, statement, search(q, NEAR_AND_FAR, ""))


def test_in_a_worker(module_db, q):
    statement = search(q, NEAR_AND_FAR)
    force = "debug_parallel_query" if module_db.info.server_version >= 160000 else None
    values = {force or "force_parallel_mode": "on", "max_parallel_workers_per_gather": 1}
    with settings(module_db, min_parallel_table_scan_size="1GB", **values):
        assert plan_of(module_db, statement).startswith("Gather")
        assert sorts_of(module_db, statement) == 1
        check(module_db, statement, search(q, NEAR_AND_FAR, ""))


def test_a_graph_search_still_fills_its_limit(db):
    """These rows form no groups, so the search misses many that the sort then passes over."""
    sigs = signatures.create_table(db, "t", "copy", ROWS, clusters=ROWS)
    db.execute("CREATE INDEX ON t USING skgraph (sig); ANALYZE t")
    statement = search(f"'{sigs[0]}'", "id % 10 = 0", "LIMIT 60")
    with settings(db, skgraph__search="graph", skgraph__probes=1, seq_page_cost=2):
        assert sorts_of(db, statement) == 1
        found = db.execute(statement).fetchall()
    assert len(set(found)) == 60
    assert found == sorted(found, key=lambda row: row[0])
    assert set(found) <= set(by_sequential_scan(db, statement.removesuffix("LIMIT 60")))
    assert sum(row[0] for row in found) > sum(row[0] for row in by_sequential_scan(db, statement))


def test_the_paper_search_keeps_its_answer(module_db, q):
    with settings(module_db, skgraph__search="paper"):
        assert sorts_of(module_db, search(q, FAR)) == 0


def test_a_volatile_column_is_made_once_for_a_row(module_db, q):
    statement = search(q, NEAR_AND_FAR, columns=", nextval('counter'), 1, id")
    module_db.execute("CREATE SEQUENCE counter")
    assert [row[2] for row in module_db.execute(statement)] == list(range(1, 11))
    assert sorts_of(module_db, statement) == 1
    check(module_db, statement, search(q, NEAR_AND_FAR, ""))


def test_a_column_of_several_rows(module_db, q):
    statement = search(q, NEAR_AND_FAR, columns=", generate_series(1, id % 2)")
    assert sorts_of(module_db, statement) == 1
    check(module_db, statement, search(q, NEAR_AND_FAR, ""))


@pytest.mark.parametrize(
    "source",
    [
        "t",
        "t WHERE sig IS NOT NULL",
        "t LEFT JOIN places p ON p.id = t.place",
    ],
)
def test_plans_without_a_fallback(module_db, q, source):
    plan = plan_of(module_db, f"SELECT t FROM {source} ORDER BY sig <-> {q} LIMIT 3")
    assert "Index Scan using t_sig_idx" in plan
    assert "fallback" not in plan


@pytest.mark.parametrize("table", ["t", "parts", "t JOIN (SELECT id FROM places) p USING (id)"])
@pytest.mark.parametrize("setting", ["enable_seqscan", "enable_sort"])
@pytest.mark.parametrize("also", ["", "AND random() < 2"])
def test_it_plans_nothing_that_is_turned_off(module_db, q, table, setting, also):
    with settings(module_db, **{setting: "off"}):
        plan = plan_of(module_db, search(q, f"{NONE} {also}", table=table))
    assert "Order By" in plan
    assert {"enable_seqscan": "Seq Scan", "enable_sort": "->  Sort"}[setting] not in plan


def test_each_partition_sorts_no_more_than_the_limit(module_db, q):
    statement = search(q, NEAR_AND_FAR, table="parts", columns=", (SELECT random() < 2 OR id = 0)")
    with settings(module_db, seq_page_cost=2):
        plan = str(module_db.execute(f"EXPLAIN ANALYZE {statement}").fetchall())
        found = module_db.execute(statement).fetchall()
    assert plan.count("skgraph fallback") == plan.count("top-N heapsort") == 3
    check(module_db, statement, search(q, NEAR_AND_FAR, ""), found)


@pytest.mark.parametrize(
    "source",
    [
        "t WHERE random() < 2 AND {}",
        "t WHERE (SELECT random() < 2 OR id = 0) AND {}",
        "t JOIN (SELECT id % 2 AS odd FROM source GROUP BY 1 LIMIT 2) s ON odd <= id % 2 WHERE {}",
        "t WHERE EXISTS (SELECT FROM source s TABLESAMPLE system (100) WHERE s.id < t.id) AND {}",
    ],
)
def test_a_query_that_has_only_one_plan(module_db, q, source):
    source = source.format(f"coalesce({NEAR_AND_FAR}, false)")
    statement = f"SELECT DISTINCT sig <-> {q}, 1 FROM {source} ORDER BY 1"
    assert sorts_of(module_db, f"{statement} LIMIT 7") == 1
    check(module_db, f"{statement} LIMIT 7", statement)
    statement = statement.replace("DISTINCT", "") + " LIMIT 7"
    assert sorts_of(module_db, statement) == 1
    assert module_db.execute(statement).fetchall() == by_sequential_scan(module_db, statement)


def test_a_volatile_filter_sees_each_row_once_and_only_until_the_limit(module_db, q):
    with module_db.transaction(force_rollback=True):
        module_db.execute("""
            CREATE TABLE seen (place int PRIMARY KEY);
            CREATE FUNCTION note(place int) RETURNS bool COST 1 LANGUAGE plpgsql
                AS 'BEGIN INSERT INTO seen VALUES (place);
                    RETURN place NOT BETWEEN 5 AND 6000; END'""")
        statement = search(q, "note(place)", "LIMIT 12")
        assert sorts_of(module_db, statement) == 1
        assert module_db.execute("SELECT count(*) FROM seen").fetchone() == (6008,)


def test_a_volatile_filter_beside_another_index_sees_each_row_once(module_db, q):
    with module_db.transaction(force_rollback=True):
        module_db.execute("""
            CREATE TABLE u AS SELECT *, id % 7 AS kind, repeat('x', 400) FROM t ORDER BY kind;
            CREATE INDEX ON u USING skgraph (sig); CREATE INDEX ON u (kind); ANALYZE u;
            CREATE TABLE seen (id int PRIMARY KEY);
            CREATE FUNCTION note(id int) RETURNS bool COST 1 LANGUAGE plpgsql
                AS 'BEGIN INSERT INTO seen VALUES (id); RETURN false; END'""")
        statement = f"SELECT id FROM u WHERE kind = 3 AND note(id) ORDER BY sig <-> {q} LIMIT 1"
        assert sorts_of(module_db, statement) == 1
        passing = module_db.execute("SELECT id FROM u WHERE kind = 3 ORDER BY id").fetchall()
        assert module_db.execute("SELECT id FROM seen ORDER BY id").fetchall() == passing


def test_a_volatile_filter_still_keeps_other_schemes_out(module_db, q):
    (other,) = signatures.generate(module_db, "copy", 1)
    with module_db.transaction(force_rollback=True):
        module_db.execute(f"""CREATE TABLE mixed AS TABLE t UNION ALL SELECT 0, '{other}', 0;
                              CREATE INDEX ON mixed USING skgraph (sig); ANALYZE mixed""")
        statement = search(q, "place > 7000 * ceil(random())", table="mixed")
        assert "Index Scan" in plan_of(module_db, statement)
        assert len(module_db.execute(statement).fetchall()) == 10


def test_below_group_by(module_db, q):
    statement = f"""SELECT sig <-> {q}, count(*), sum(id) FROM t
                    WHERE coalesce({NEAR_AND_FAR}, false) GROUP BY 1 ORDER BY 1 LIMIT 5"""
    assert sorts_of(module_db, statement) == 1
    assert module_db.execute(statement).fetchall() == by_sequential_scan(module_db, statement)


def rows_scanned(db, statement):
    scan = next(n for n in nodes_in(children_of_fallback(db, statement)[0]) if "Order By" in n)
    return scan["Actual Loops"] * (scan["Actual Rows"] + scan.get("Rows Removed by Filter", 0))


@pytest.mark.parametrize(
    "condition",
    ["kind = (SELECT {})", "kind + 0 < 9 AND id IN (SELECT id FROM few WHERE kind = (SELECT {}))"],
)
def test_a_filter_that_is_soon_known_to_pass_nothing(module_db, q, condition):
    """By another index, or by a small table. One for which rows pass stays on the index."""
    db, statement = module_db, f"SELECT sig <-> {q}, id FROM u WHERE {condition} ORDER BY 1"
    with settings(db, seq_page_cost=4, cpu_tuple_cost=0.001):
        db.execute("""CREATE TEMP TABLE u ON COMMIT DROP AS SELECT *, id % 2 AS kind FROM t;
                      CREATE TEMP TABLE few ON COMMIT DROP AS SELECT id, kind FROM u;
                      CREATE INDEX ON u USING skgraph (sig); CREATE INDEX ON u (kind);
                      CREATE UNIQUE INDEX ON few (id); ANALYZE u, few""")
        assert rows_scanned(db, f"{statement.format(-1)} LIMIT 3") < 60
        assert sorts_of(db, f"{statement.format(1)} LIMIT 3") == 0
        each = f"""SELECT ARRAY(SELECT d FROM ({statement.format("k")} LIMIT 3) s (d))
                   FROM unnest(ARRAY[-1, 1, -1, 0]) k"""
        assert sorts_of(db, each) == 2
        assert db.execute(each).fetchall() == by_sequential_scan(db, each)


def test_a_volatile_query_is_read_once(module_db, q):
    assert sorts_of(module_db, search(f"(SELECT {q}::bitsignature WHERE random() < 2)", NONE)) == 1


def test_a_new_connection_plans_it_at_once(module_db, q):
    with psycopg.connect(dbname=module_db.info.dbname) as other:
        statement = search("(SELECT sig FROM source LIMIT 1)", NONE)
        assert "skgraph fallback" in plan_of(other, statement)


@pytest.mark.parametrize(("policy", "page_cost"), [("", 1), ("AND random() < 2", 4)])
def test_a_policy_comes_before_a_leaky_filter(module_db, q, policy, page_cost):
    with module_db.transaction(force_rollback=True):
        module_db.execute(f"""
            CREATE FUNCTION peek(place int) RETURNS bool STABLE COST 0.001 LANGUAGE plpgsql
                AS 'BEGIN ASSERT {NEAR_AND_FAR}; RETURN true; END';
            CREATE ROLE regress_viewer; GRANT SELECT ON t TO regress_viewer;
            ALTER TABLE t ENABLE ROW LEVEL SECURITY;
            CREATE POLICY shown ON t USING (coalesce(({NEAR_AND_FAR}) {policy}, false));
            SET LOCAL ROLE regress_viewer; SET LOCAL seq_page_cost = {page_cost}""")
        assert sorts_of(module_db, search(q, "peek(place)")) == 1
        check(module_db, search(q, "peek(place)"), search(q, "true", ""))


@pytest.mark.parametrize("also", ["", "AND random() < 2"])
def test_for_update_tests_a_changed_row_again(module_db, q, also):
    """A near and a far row stop passing while the search waits, and two others only change."""
    db = module_db
    db.execute("DROP TABLE IF EXISTS queue; CREATE TABLE queue AS SELECT *, 0 AS edits FROM t")
    db.execute("CREATE INDEX ON queue USING skgraph (sig); ANALYZE queue")
    statement = search(q, f"({NEAR_AND_FAR}) {also}", "LIMIT 9 FOR UPDATE", "queue", ", edits")
    assert sorts_of(db, statement) == 1
    found = []
    searcher = threading.Thread(target=lambda: found.extend(db.execute(statement)))
    with psycopg.connect(dbname=db.info.dbname) as other:
        other.execute("""UPDATE queue SET place = 0 WHERE place IN (2, 7002);
                         UPDATE queue SET edits = 1 WHERE place IN (3, 7003)""")
        searcher.start()
        waits = "SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pid = %s)"
        while not other.execute(waits, [db.info.backend_pid]).fetchone()[0]:
            assert searcher.is_alive()
    searcher.join()
    assert sorted(found) == sorted(by_sequential_scan(db, statement))
    assert sum(edits for _, _, edits in found) == 2
