"""Builds and scans keep to their memory, stop when cancelled, and show their progress."""

import psycopg
import pytest

from resources import build_progress, check_cancelling, cpu_seconds_after_cancel, peak_megabytes

ROWS = 200_000
QUERY = f"'copy:{'5a' * 64}'"
BUILD = "REINDEX INDEX t_sig_idx"
RANK_ALL = f"SELECT count(*) FROM (SELECT FROM t ORDER BY sig <-> {QUERY}) AS ranked"
VERIFY = "SELECT skgraph_verify('t_sig_idx')"


@pytest.fixture(scope="module")
def database(module_db):
    module_db.execute(f"""
        CREATE TABLE t WITH (autovacuum_enabled = off) AS
        SELECT id, ('copy:' || encode(sha512(int4send(id)), 'hex'))::bitsignature AS sig
        FROM generate_series(1, {ROWS}) AS id""")
    module_db.execute("CREATE INDEX ON t USING skgraph (sig)")
    module_db.execute("VACUUM ANALYZE t")
    return module_db


@pytest.fixture
def session(database):
    """A new backend, whose peak of memory is still low."""
    options = "-c enable_seqscan=off -c enable_bitmapscan=off -c jit=off -c max_parallel_workers=0"
    with psycopg.connect(dbname=database.info.dbname, autocommit=True, options=options) as session:
        session.execute(f"SELECT id FROM t ORDER BY sig <-> {QUERY} LIMIT 1")
        yield session


@pytest.mark.parametrize(
    ("setting", "statement"),
    [("maintenance_work_mem", BUILD), ("work_mem", RANK_ALL), ("maintenance_work_mem", VERIFY)],
    ids=["build", "scan", "verify"],
)
def test_memory_follows_its_setting(session, setting, statement):
    session.execute(f"SET {setting} = '1MB'")
    assert peak_megabytes(session, statement) < 3
    session.execute(f"SET {setting} = '256MB'")
    assert peak_megabytes(session, statement) > 5


@pytest.mark.parametrize("where", ["", "WHERE id > 0"], ids=["scanned-twice", "spooled"])
def test_temporary_files_are_smaller_than_the_table(session, where):
    (kilobytes,) = session.execute("SELECT pg_relation_size('t') / 1024").fetchone()
    with session.transaction(force_rollback=True):
        session.execute(f"SET maintenance_work_mem = '4MB'; SET temp_file_limit = {kilobytes}")
        session.execute(f"CREATE INDEX small ON t USING skgraph (sig) {where}")
        session.execute(f"SET temp_file_limit = {kilobytes // 2}")
        with pytest.raises(psycopg.errors.ConfigurationLimitExceeded):
            session.execute("REINDEX INDEX small")


@pytest.mark.parametrize(
    "statement",
    [
        f"SELECT count(*) FROM t WHERE emd_within(sig, {QUERY}, 1)",
        """SELECT count((SELECT id FROM few WHERE emd_within(sig, t.sig, 0.45)
                         ORDER BY sig <-> t.sig LIMIT 1)) FROM t WHERE id <= 20000""",
        "INSERT INTO few SELECT * FROM t WHERE id <= 30000",
        "CREATE INDEX ON t USING skgraph (sig) WITH (clustering = paper, theta = 1)",
    ],
    ids=["within", "rescans", "inserts", "algorithm-1"],
)
def test_memory_does_not_grow_with_rows(database, session, statement):
    database.execute("""DROP TABLE IF EXISTS few; CREATE TABLE few AS TABLE t LIMIT 300;
                        CREATE INDEX ON few USING skgraph (sig)""")
    with session.transaction(force_rollback=True):
        assert peak_megabytes(session, statement) < 3


@pytest.mark.parametrize("statement", [BUILD, RANK_ALL, VERIFY], ids=["build", "scan", "verify"])
def test_cancel_stops_every_stage(session, statement):
    check_cancelling(session, statement)


def test_cancel_stops_algorithm_1(session):
    statement = "CREATE INDEX ON t USING skgraph (sig) WITH (clustering = paper, theta = 0.001)"
    assert cpu_seconds_after_cancel(session, statement, 0.1) < 0.05


def test_build_reports_its_phases(database, session):
    phases = [
        "sampling table",
        "scanning table",
        "clustering rows",
        "linking clusters",
        "writing WAL",
    ]
    seen = build_progress(database, session, BUILD, phases)
    assert seen["scanning table"][0] > 0
    assert seen["linking clusters"][1:] == [ROWS, ROWS]
