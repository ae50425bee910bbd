"""Builds with parallel workers."""

import pytest

import signatures
from plans import by_index, by_sequential_scan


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
