"""Builds and searches with parallel workers."""

import pytest

import signatures
from plans import by_index, by_sequential_scan, plan_of, settings


@pytest.fixture(scope="module")
def query(module_db):
    """Table t: mostly photos, with equal ones, NULLs and a few rows of another scheme."""
    sigs = signatures.create_table(module_db, "source", "photo", 12_000)
    (copy,) = signatures.generate(module_db, "copy", 1)
    module_db.execute(f"""
        CREATE TABLE t AS SELECT id, id % 2 * (id % 50) AS tenant,
            CASE WHEN id % 4000 = 0 THEN '{copy}' WHEN id % 9 = 0 THEN '{sigs[0]}'
                 WHEN id % 11 > 0 THEN sig END AS sig FROM source;
        CREATE TABLE few AS SELECT id, sig::text FROM source WHERE id <= 1000""")
    return f"'{sigs[1]}'"


def workers_of(db, statement):
    notices = []

    def note(notice):
        notices.append(notice.message_primary)

    db.add_notice_handler(note)
    db.execute("SET client_min_messages = debug1")
    db.execute(statement)
    db.execute("RESET client_min_messages")
    db.remove_notice_handler(note)
    return sum(
        int(text.split()[-3])
        for text in notices
        if text.endswith(" parallel workers") and "request" not in text
    )


@pytest.mark.parametrize(
    ("how", "columns", "memory"),
    [
        ("", "sig", "64MB"),
        ("CONCURRENTLY", "tenant, sig", "64MB"),
        ("", "sig", "1MB"),
        ("", "sig, (tenant + 1)", "1MB"),
    ],
)
def test_a_parallel_build_holds_every_row(module_db, query, how, columns, memory):
    db = module_db
    db.execute(f"ALTER TABLE t SET (parallel_workers = 2); SET maintenance_work_mem = '{memory}'")
    assert workers_of(db, f"CREATE INDEX {how} built ON t USING skgraph ({columns})") == 2
    checks = """SELECT skgraph_verify(oid), reltuples, size_ratio < 1.1
                FROM pg_class, skgraph_health(oid) WHERE relname = 'built'"""
    assert db.execute(checks).fetchone() == (True, 12_000, True)
    search = f"SELECT sig <-> {query} FROM t WHERE id % 4000 > 0 ORDER BY 1 LIMIT 50"
    assert by_index(db, search) == by_sequential_scan(db, search)
    db.execute("DROP INDEX built; RESET maintenance_work_mem")


@pytest.mark.parametrize(("safety", "workers"), [("SAFE", 1), ("UNSAFE", 0)])
def test_an_expression_gets_workers_on_a_small_table(module_db, query, safety, workers):
    module_db.execute(f"""
        CREATE FUNCTION parse_{safety}(sig text) RETURNS bitsignature IMMUTABLE PARALLEL {safety}
        LANGUAGE plpgsql AS 'BEGIN RETURN sig::public.bitsignature; END'""")
    statement = f"CREATE INDEX by_{safety} ON few USING skgraph (parse_{safety}(sig))"
    assert workers_of(module_db, statement) == workers
    assert module_db.execute(f"SELECT skgraph_verify('by_{safety}')").fetchone() == (True,)


def test_workers_search_for_their_own_rows(module_db, query):
    db = module_db
    db.execute("""CREATE TABLE pool AS SELECT * FROM source WHERE id <= 2000;
                  CREATE INDEX ON pool USING skgraph (sig); ANALYZE pool;
                  CREATE FUNCTION nearest(q bitsignature) RETURNS float8[]
                  STABLE PARALLEL SAFE COST 100000
                  RETURN ARRAY(SELECT emd(sig, q) FROM pool ORDER BY 1 LIMIT 3)""")
    by_function = "SELECT id, nearest(sig) FROM pool WHERE id % 20 = 0"
    by_join = """SELECT a.id, b.id FROM pool a JOIN pool b ON emd_within(a.sig, b.sig, 0.1)
                 WHERE a.id % 20 = 0"""
    assert " <~ " in plan_of(db, by_join)
    for statement in by_function, by_join:
        with settings(
            db,
            min_parallel_table_scan_size=0,
            parallel_setup_cost=0,
            parallel_tuple_cost=0,
            parallel_leader_participation="off",
            jit="off",
        ):
            assert plan_of(db, statement).startswith("Gather")
            found = db.execute(statement).fetchall()
        assert sorted(found) == sorted(by_sequential_scan(db, statement))
