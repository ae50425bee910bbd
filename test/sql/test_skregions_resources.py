"""skregions keeps to its memory and WAL, stops when cancelled, and shows its progress.

The table is the hardest kind: every row holds the same picture, so every posting forms a pair.
"""

import numpy as np
import psycopg
import pytest

from regionsets import candidates, copy_in, literal, pack, scatter
from resources import build_progress, check_cancelling, peak_megabytes

ROWS = 25_000
PICTURE = pack(scatter(np.random.default_rng(1), 100))
BUILD = "REINDEX INDEX t_regions_idx"
SEARCH = f"SELECT id FROM t WHERE regions && {literal(PICTURE)} LIMIT 1"
VERIFY = "SELECT skregions_verify('t_regions_idx')"


@pytest.fixture(scope="module")
def database(module_db):
    module_db.execute(f"""
        CREATE UNLOGGED TABLE t WITH (autovacuum_enabled = off) AS
        SELECT id, {literal(PICTURE)} AS regions FROM generate_series(1, {ROWS}) AS id;
        CREATE INDEX ON t USING skregions (regions)""")
    return module_db


@pytest.fixture
def session(database):
    """A new backend, whose peak of memory is still low."""
    options = "-c enable_seqscan=off -c jit=off -c max_parallel_workers=0 -c work_mem=64kB"
    with psycopg.connect(dbname=database.info.dbname, autocommit=True, options=options) as session:
        session.execute("SELECT region_count(regions) FROM t LIMIT 1")
        yield session


@pytest.mark.parametrize(
    ("setting", "statement"),
    [("maintenance_work_mem", BUILD), ("work_mem", SEARCH)],
    ids=["build", "scan"],
)
def test_memory_follows_its_setting(session, setting, statement):
    session.execute(f"SET {setting} = '1MB'")
    assert peak_megabytes(session, statement) < 3
    assert session.execute(VERIFY).fetchone() == (True,)
    assert candidates(session, "t", PICTURE) == ROWS
    session.execute(f"SET {setting} = '64MB'")
    assert 10 < peak_megabytes(session, statement) < 64 + 3


@pytest.mark.parametrize("statement", [BUILD, VERIFY], ids=["build", "verify"])
def test_cancel_stops_every_stage(session, statement):
    check_cancelling(session, statement)


def test_cancel_stops_a_search(session):
    many = ", ".join([literal(PICTURE)] * 10)
    check_cancelling(session, f"SELECT id FROM t WHERE regions && ANY (ARRAY[{many}]) LIMIT 1")


def test_build_reports_its_phases(database, session):
    seen = build_progress(database, session, BUILD, ["scanning table", "writing postings"])
    assert seen["scanning table"][0] > 0
    assert 0 < seen["writing postings"][1] <= seen["writing postings"][2] == ROWS


def test_inserts_spread_their_merges(db):
    """Lists of 16 rows here, so that 1,700 rows go through as many merges as 110,000 by default."""
    random = np.random.default_rng(2)
    db.execute("""
        CREATE TABLE source (id integer PRIMARY KEY, regions regionset);
        CREATE TABLE t (regions regionset) WITH (autovacuum_enabled = off);
        ALTER TABLE t ALTER regions SET STORAGE main;
        CREATE INDEX ON t USING skregions (regions) WITH (list_limit = 64);
        CREATE FUNCTION wal_of_insert(wanted integer) RETURNS integer LANGUAGE plpgsql AS $$
        DECLARE
            plan json;
        BEGIN
            EXECUTE 'EXPLAIN (ANALYZE, WAL, FORMAT json)
                     INSERT INTO t SELECT regions FROM source WHERE id = ' || wanted INTO plan;
            RETURN plan -> 0 -> 'Plan' ->> 'WAL Bytes';
        END $$""")
    copy_in(db, "source", ((id, pack(scatter(random, 264))) for id in range(1700)))
    mean, most = db.execute(
        "SELECT avg(bytes), max(bytes) FROM generate_series(0, 1699) id, wal_of_insert(id) bytes"
    ).fetchone()
    assert db.execute("SELECT max(rows) FROM skregions_runs('t_regions_idx')").fetchone() == (1600,)
    # The table's own 4 kB included. The largest merge writes 7 MB.
    assert mean < 26_000
    assert most < 150_000
