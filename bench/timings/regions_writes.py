"""What inserts into skregions cost, and how an index that grew by them compares to a built one."""

import statistics
import time

from timings import regions
from timings.measure import Database, connect, heading, megabytes_of, race, seconds_for, value_of

ROWS = 200_000


def wal_since(db: Database, start: str) -> float:
    return float(value_of(db, f"SELECT pg_current_wal_insert_lsn() - '{start}'"))


def insert_all(db: Database, table: str, source: str) -> tuple[list[float], float]:
    """Each row is a transaction. Returns their milliseconds, and the bytes of WAL a row."""
    wal = value_of(db, "SELECT pg_current_wal_insert_lsn()")
    db.pgconn.prepare(table.encode(), f"INSERT INTO {table} VALUES ($1, $2)".encode())
    times = []
    with connect() as reader:
        for id, packed in reader.cursor().stream(
            f"SELECT int4send(id::int), regionset_send(regions) FROM {source}"
        ):
            start = time.perf_counter()
            result = db.pgconn.exec_prepared(table.encode(), [id, packed], [1, 1])
            times.append(1000 * (time.perf_counter() - start))
            assert not result.error_message, result.error_message
    return times, wal_since(db, wal) / len(times)


def compare_searches(db: Database, built: str, moment: str) -> None:
    searches = [regions.by_regions(db, built, "built"), regions.by_regions(db, "grown", moment)]
    race(searches, rounds=3)
    assert [set(ids) for ids in searches[0].answers] == [set(ids) for ids in searches[1].answers]
    for search, table in zip(searches, (built, "grown"), strict=True):
        runs = value_of(db, f"SELECT count(*) FROM skregions_runs('{table}_regions_idx')")
        print(f"{search.summary()}, {runs} runs, {megabytes_of(db, f'{table}_regions_idx'):.0f} MB")


def run() -> None:
    heading(f"{ROWS:,} inserts into an empty index")
    with connect() as db:
        built = regions.built(db, ROWS)
        db.execute("""
            DROP TABLE IF EXISTS grown, bare;
            CREATE TABLE bare (id int, regions regionset) WITH (autovacuum_enabled = off);
            CREATE TABLE grown (LIKE bare) WITH (autovacuum_enabled = off);
            CREATE INDEX ON grown USING skregions (regions)""")
        bare_times, bare_wal = insert_all(db, "bare", f"{built} LIMIT {ROWS // 10}")
        times, wal = insert_all(db, "grown", built)
        extraction = seconds_for(
            db, "SELECT count(extract_regions(data)) FROM originals WHERE photo < 1000"
        )
        print(f"the index adds {statistics.mean(times) - statistics.mean(bare_times):.3f} ms")
        print(f"and {wal - bare_wal:.0f} bytes of WAL; extraction takes {extraction:.3f} ms")
        times.sort()
        print(f"p99 {times[ROWS * 99 // 100]:.2f} ms, the longest {times[-1]:.1f} ms")

        db.execute("ANALYZE grown")
        compare_searches(db, built, "grown")
        start = value_of(db, "SELECT pg_current_wal_insert_lsn()")
        seconds = seconds_for(db, "VACUUM grown")
        print(f"VACUUM: {seconds:.1f} s, {wal_since(db, start) / ROWS:.0f} bytes of WAL a row")
        compare_searches(db, built, "grown and vacuumed")
        db.execute("DROP TABLE grown, bare")
