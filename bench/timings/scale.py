"""Build, search and insert on a tenth of the photos, on all, and on ten times as many rows."""

from pathlib import Path

from timings import corpus
from timings.measure import Database, connect, heading, value_of
from timings.search import Field, top_10
from timings.writes import time_build, time_inserts


def large_table() -> str:
    """The photos, and nine different crops of each."""
    cropped = corpus.table("cropped", corpus.crops(9))
    source = f"SELECT * FROM {corpus.rows('photo')} UNION ALL SELECT * FROM {cropped}"
    return corpus.table("rows_large", source)


def private_kilobytes(db: Database) -> int:
    status = Path(f"/proc/{db.info.backend_pid}/status").read_text()
    return int(status.split("RssAnon:")[1].split()[0])


def scan_memory(table: str) -> None:
    """What an open cursor adds to its backend, after ten rows and halfway through."""
    query = top_10(table).replace("$1", f"(SELECT sig FROM {table} LIMIT 1)")
    with connect({"enable_sort": "off"}) as db, db.transaction():
        db.execute(f"EXPLAIN {query}")
        half = value_of(db, f"SELECT count(*) / 2 FROM {table}")
        before = private_kilobytes(db)
        db.execute(f"DECLARE scan NO SCROLL CURSOR FOR {query.removesuffix('LIMIT 10')}")
        for rows in (10, half):
            db.execute(f"MOVE {rows} IN scan")
            print(f"memory of a scan after {rows} rows: {private_kilobytes(db) - before} kB")


def run() -> None:
    photos = corpus.rows("photo")
    small = corpus.table("rows_small", f"SELECT * FROM {photos} WHERE id % 10 = 0")
    for table in (small, photos, large_table()):
        with connect() as db:
            heading(f"{value_of(db, f'SELECT count(*) FROM {table}')} rows")
            theirs = corpus.vectors(db, table)
            # The largest HNSW graph needs this much to be built in memory.
            time_build(theirs, "4GB")
            time_build(table)
            field = Field(db, table)
            field.report([field.exact(), field.graph(0), field.tuned_hnsw()])
            scan_memory(table)
            for each in (table, theirs):
                time_inserts(db, each, 1)
                db.execute(f"DELETE FROM {each} WHERE id = -1")
