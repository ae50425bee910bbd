"""Searches and builds on millions of rows: by size, filter and LIMIT, and from a cold start."""

import os
import threading
import time
from pathlib import Path

import numpy as np

from timings import corpus
from timings.measure import (
    INDEXED,
    Contestant,
    Database,
    column_of,
    connect,
    heading,
    race,
    seconds_for,
    value_of,
)
from timings.scale import large_table
from timings.search import Field, top_10

# In the binary format of COPY.
HEADER, TRAILER = 19, 2
ID = slice(6, 10)
LAST_TWO_FACETS = slice(-128, None)
NEIGHBORS = 500
BATCH = 100_000
# Beyond that its build takes hours.
MOST_HNSW_ROWS = 5_000_000


def mixed_table(millions: int) -> str:
    """The photos and their crops, and then rows that have the colors of one of these and the
    patterns and themes of another nearby, which is mostly of the same class."""
    name, random = f"rows_{millions}m", np.random.default_rng(1)
    with connect() as db:
        if corpus.exists(db, name):
            return name
        db.execute(f"CREATE TABLE {name} AS SELECT id, sig FROM {large_table()}")
        count = value_of(db, f"SELECT count(*) FROM {name}")
        source = f"SELECT * FROM {name} ORDER BY {corpus.PHOTO}, id"
        with db.cursor().copy(f"COPY ({source}) TO STDOUT (FORMAT binary)") as copy:
            data = b"".join(copy)
        rows = np.frombuffer(data[HEADER:-TRAILER], np.uint8).reshape(count, -1)
        with db.cursor().copy(f"COPY {name} FROM STDIN (FORMAT binary)") as copy:
            copy.write(data[:HEADER])
            for first in range(count, millions * 10**6, BATCH):
                own = random.integers(count, size=min(BATCH, millions * 10**6 - first))
                other = own + random.integers(-NEIGHBORS, NEIGHBORS, size=len(own))
                batch = rows[own]
                batch[:, LAST_TWO_FACETS] = rows[other.clip(0, count - 1), LAST_TWO_FACETS]
                ids = 2 * 10**7 + first + np.arange(len(own))
                batch[:, ID] = ids.astype(">i4").view(np.uint8).reshape(-1, 4)
                copy.write(batch.tobytes())
            copy.write(data[-TRAILER:])
        db.execute(f"VACUUM ANALYZE {name}")
    return name


def tenth_of(table: str) -> str:
    return corpus.table(f"{table}_tenth", f"SELECT * FROM {table} WHERE hashint4(id) % 10 = 0")


def buffers_of(table: str, query: str, settings: dict[str, str], parameters: list[bytes]) -> float:
    """The mean of a new connection, in all of the table's indexes."""
    count = f"""SELECT sum(pg_stat_get_xact_blocks_fetched(indexrelid))
                FROM pg_index WHERE indrelid = '{table}'::regclass"""
    search = Contestant("", query, parameters, settings)
    with search.db, search.db.transaction():
        before = value_of(search.db, count)
        search.run()
        return float(value_of(search.db, count) - before) / len(parameters)


def show(table: str, contestants: list[Contestant], rounds: int = 2) -> None:
    race(contestants, rounds)
    for each in contestants:
        buffers = buffers_of(table, each.query, each.settings, list(each.parameters[:10]))
        print(f"{each.summary()}  {buffers:.0f} buffers", flush=True)


def sizes(*millions: str) -> None:
    """A size of 1 is a tenth of the 10 million."""
    tables = [
        tenth_of(mixed_table(10)) if size == "1" else mixed_table(int(size)) for size in millions
    ] or [corpus.rows("photo"), large_table()]
    for table in tables:
        with connect() as db:
            heading(f"Top 10 of {table}, shared_buffers {value_of(db, 'SHOW shared_buffers')}")
            field = Field(db, table)
            count = value_of(db, f"SELECT count(*) FROM {table}")
            peers = [field.tuned_graph()]
            if count <= MOST_HNSW_ROWS:
                peers.append(field.tuned_hnsw())
            ours = [field.exact(), field.graph(0)]
            field.report([*ours, *peers], rounds=2)
            for each in ours:
                buffers = buffers_of(table, each.query, each.settings, field.signatures[::10])
                print(f"{each.name}: {buffers:.0f} buffers")
            sample = f"SELECT * FROM {table} ORDER BY hashint4(id + 1) LIMIT {corpus.QUERIES}"
            rows = column_of(db, f"SELECT bitsignature_send(sig) FROM ({sample}) sample")
            own = Field(db, table, queries=rows)
            print("The table's own rows as queries:")
            own.report([own.graph(0)], rounds=2)


def filters() -> None:
    """A tenant has a run of photos, which are mostly of one class, with their crops."""
    table = corpus.indexed(large_table())
    with connect() as db:
        photos = value_of(db, f"SELECT max(id) FROM {corpus.rows('photo')}")
        ends = [round(photos * share) for share in (0.5, 0.6, 0.61)]
        tenant = f"""(CASE WHEN {corpus.PHOTO} < {ends[0]} THEN 0
                           WHEN {corpus.PHOTO} < {ends[1]} THEN 1
                           WHEN {corpus.PHOTO} < {ends[2]} THEN 2 ELSE {corpus.PHOTO} / 16 END)"""
        queries = corpus.signatures(db)[::10]
        heading(f"A filter column of {table}")
        seconds = seconds_for(
            db, f"CREATE INDEX by_tenant ON {table} USING skgraph ({tenant}, sig)"
        )
        print(f"build: {seconds:.1f} s")
        chosen = {"50%": 0, "10%": 1, "1%": 2, "160 rows": photos // 16 - 1, "no rows": -1}
        conditions = {"no filter": "true", "all tenants": f"{tenant} >= (SELECT 0)"} | {
            f"tenant of {name}": f"{tenant} = (SELECT {number})" for name, number in chosen.items()
        }
        show(
            table,
            [Contestant(n, top_10(table, c), queries, INDEXED) for n, c in conditions.items()],
        )
        db.execute("DROP INDEX by_tenant")


def limits() -> None:
    table = corpus.indexed(large_table())
    with connect() as db:
        queries = corpus.signatures(db)[::10]
    heading(f"By LIMIT and by radius, on {table}")
    searches = {
        f"LIMIT {n}": top_10(table).replace("LIMIT 10", f"LIMIT {n}")
        for n in (10, 12, 30, 100, 200)
    }
    searches |= {c: top_10(table, c) for c in ("emd(sig, $1) <= 0.05", "emd_within(sig, $1, 0.05)")}
    show(table, [Contestant(name, query, queries, INDEXED) for name, query in searches.items()])


def temporary_bytes(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            try:
                total += Path(parent, name).stat().st_size
            except FileNotFoundError:
                continue
    return total


def data_folder(db: Database) -> Path:
    return Path(value_of(db, "SHOW data_directory"))


def build(table: str, definition: str, workers: int) -> None:
    with connect({"max_parallel_maintenance_workers": str(workers)}) as db, connect() as other:
        folder, peak = data_folder(other) / "base/pgsql_tmp", 0
        statement = f"CREATE INDEX timed ON {table} USING skgraph ({definition})"
        builder = threading.Thread(target=db.execute, args=[statement])
        start = time.perf_counter()
        builder.start()
        while builder.is_alive():
            peak = max(peak, temporary_bytes(folder))
            builder.join(0.1)
        seconds = time.perf_counter() - start
        ratio = peak / value_of(db, f"SELECT pg_relation_size('{table}')")
        print(f"{table} ({definition}), {workers} workers: {seconds:.1f} s", end=", ")
        print(f"temporary files {ratio:.2f} times the table", flush=True)
        db.execute("DROP INDEX timed")


def parallel(*millions: str) -> None:
    heading("CREATE INDEX with the default memory")
    files = corpus.table("some_files", "SELECT data FROM files ORDER BY hashint4(id) LIMIT 10000")
    table = mixed_table(int(millions[0])) if millions else large_table()
    for source, definition in (table, "sig"), (files, "try_extract_signature(data)"):
        for workers in 0, 1:
            build(source, definition, workers)


def evict(files: list[Path]) -> None:
    for path in files:
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def cold(millions: str) -> None:
    """After a restart of the server. The index is also taken out of the system's cache."""
    table = mixed_table(int(millions))
    with connect() as db:
        path = data_folder(db) / value_of(db, f"SELECT pg_relation_filepath('{table}_index')")
        files, queries = sorted(path.parent.glob(f"{path.name}*")), corpus.signatures(db)
    heading(f"The first top 10 of {table}")
    evict(files)
    start, size = time.perf_counter(), 0
    with files[0].open("rb", buffering=0) as file:
        while chunk := file.read(2**20):
            size += len(chunk)
    speed = size / (time.perf_counter() - start)
    evict(files)
    search = Contestant("", top_10(table), queries[:1], INDEXED)
    with search.db, search.db.transaction():
        search.run()
        index = f"'{table}_index'::regclass"
        counts = f"pg_stat_get_xact_blocks_fetched({index}) - pg_stat_get_xact_blocks_hit({index})"
        read = value_of(search.db, f"SELECT ({counts}) * current_setting('block_size')::int")
    print(f"{search.mean / 1000:.2f} s for {read / 2**20:.0f} MB", end="; ")
    print(f"the disk reads as much in sequence in {read / speed:.2f} s")
