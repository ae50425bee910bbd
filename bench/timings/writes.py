"""CREATE INDEX and INSERT beside pgvector, and indexes that grew or churned beside rebuilt ones."""

import statistics
import time
from concurrent.futures import ProcessPoolExecutor

from timings import corpus
from timings.measure import (
    Contestant,
    Database,
    column_of,
    connect,
    heading,
    megabytes_of,
    race,
    seconds_for,
    value_of,
    verdict,
)
from timings.search import Field

INSERTS = 2000


def time_build(table: str, memory: str = "2GB") -> tuple[float, float]:
    """Prints and returns seconds and megabytes."""
    with connect({"maintenance_work_mem": memory}) as db:
        db.execute(f"DROP INDEX IF EXISTS {table}_index")
        seconds = seconds_for(db, corpus.index_statement(table))
        size = megabytes_of(db, f"{table}_index")
    print(f"{table}, maintenance_work_mem {memory}: {seconds:.2f} s, {size:.1f} MB", flush=True)
    return seconds, size


def build() -> None:
    heading("CREATE INDEX (HNSW with its parallel workers)")
    table = corpus.rows("photo")
    with connect() as db:
        their_seconds, their_size = time_build(corpus.vectors(db, table))
    time_build(table, "64MB")
    seconds, size = time_build(table)
    print(f"time: {verdict(their_seconds / seconds, 20)}; size: {verdict(their_size / size, 2)}")


def new_rows() -> str:
    count = 2 * INSERTS
    some = f"(SELECT * FROM files ORDER BY hashint4(id) LIMIT {count}) chosen"
    return corpus.table("new_rows", corpus.crops(1, some))


def insert_values(table: str, values: list[bytes]) -> tuple[float, float, list[float]]:
    """Start, end, and each insert's milliseconds."""
    client = Contestant("", f"INSERT INTO {table} VALUES (-1, 0, $1)", values)
    with client.db:
        start = time.monotonic()
        client.run()
        return start, time.monotonic(), client.times


def time_inserts(db: Database, table: str, clients: int) -> float:
    """Each row is a transaction. Prints and returns rows per second."""
    is_peer = table.endswith("_vectors")
    send = f"halfvec_send({corpus.embedding(db)})" if is_peer else "bitsignature_send(sig)"
    values = column_of(db, f"SELECT {send} FROM {new_rows()} ORDER BY hashint4(id)")
    values = values[clients - 1 :: 2]
    wal = value_of(db, "SELECT pg_current_wal_insert_lsn()")
    with ProcessPoolExecutor(clients) as pool:
        shares = [values[client::clients] for client in range(clients)]
        starts, ends, times = zip(*pool.map(insert_values, [table] * clients, shares), strict=True)
    rate: float = len(values) / (max(ends) - min(starts))
    written = value_of(db, f"SELECT pg_current_wal_insert_lsn() - '{wal}'") / len(values)
    cuts = statistics.quantiles([each for client in times for each in client], n=100)
    print(
        f"{table}, {clients} client(s): {rate:.0f} rows/s (p50 {cuts[49]:.3f} ms,",
        f"p99 {cuts[98]:.3f} ms), {written:.0f} B of WAL per row",
        flush=True,
    )
    return rate


def insert() -> None:
    heading("INSERT, a row per transaction, without fsync")
    with connect() as db:
        ours = corpus.indexed(corpus.rows("photo"))
        theirs = corpus.indexed(corpus.vectors(db, ours))
        for clients in (1, 2):
            print(verdict(time_inserts(db, ours, clients) / time_inserts(db, theirs, clients), 10))
        db.execute(f"DELETE FROM {ours} WHERE id = -1; DELETE FROM {theirs} WHERE id = -1")


def grown(db: Database, name: str, source: str) -> str:
    db.execute(f"DROP TABLE IF EXISTS {name}")
    db.execute(f"CREATE TABLE {name} (LIKE rows_photo) WITH (autovacuum_enabled = off)")
    corpus.indexed(name)
    seconds = seconds_for(db, f"INSERT INTO {name} {source}")
    db.execute(f"VACUUM ANALYZE {name}")
    print(f"{name}: {seconds:.1f} s, {megabytes_of(db, f'{name}_index'):.1f} MB", flush=True)
    return name


def churn(db: Database, scheme: str, order: str, vacuums_between: bool) -> float:
    """Replaces a random half of a sixth of the photos by the next ones in this order, ten times."""
    table = corpus.rows(scheme)
    half = value_of(db, f"SELECT count(*) FROM {table}") // 12
    numbered = f"SELECT row_number() OVER (ORDER BY {order})::int AS id, sig FROM {table}"
    db.execute(f"CREATE TEMPORARY TABLE stream AS {numbered}")
    db.execute(f"CREATE TEMPORARY TABLE churned AS SELECT * FROM stream WHERE id <= {2 * half}")
    db.execute(corpus.index_statement("churned"))
    for first in range(2 * half, 12 * half, half):
        chosen = f"SELECT id FROM churned ORDER BY hashint4(id + {first}) LIMIT {half}"
        db.execute(f"DELETE FROM churned WHERE id IN ({chosen})")
        if vacuums_between:
            db.execute("VACUUM churned")
        db.execute(
            f"INSERT INTO churned SELECT * FROM stream WHERE id > {first} AND id <= {first + half}"
        )
        db.execute("VACUUM churned")
    before = megabytes_of(db, "churned_index")
    db.execute("REINDEX TABLE churned")
    ratio = before / megabytes_of(db, "churned_index")
    db.execute("DROP TABLE churned, stream")
    return ratio


def growth() -> None:
    heading("Indexes grown row by row (target: 1.3x the time, 1.5x the size of a rebuilt one)")
    table = corpus.indexed(corpus.rows("photo"))
    with connect() as db:
        names = [
            grown(db, "grown_shuffled", f"SELECT * FROM {table} ORDER BY hashint4(id)"),
            grown(db, "grown_by_class", f"SELECT * FROM {table} ORDER BY id"),
        ]
        fields = [Field(db, name) for name in (table, *names)]
        for contestants in (
            [field.exact() for field in fields],
            [field.tuned_graph() for field in fields],
        ):
            race(contestants)
            for field, each in zip(fields, contestants, strict=True):
                print(f"{field.table:<15} {each.summary()}  {each.mean / contestants[0].mean:.2f}x")
        db.execute(f"DROP TABLE {', '.join(names)}")

        print("Size after replacing half the rows ten times; VACUUM before / after the inserts")
        for scheme in ("photo", "copy", "color", "paper"):
            for name, order in (("shuffled", "hashint4(id)"), ("by class", "id")):
                ratios = [f"{churn(db, scheme, order, between):.2f}x" for between in (True, False)]
                print(f"{scheme}, {name}: {' / '.join(ratios)}", flush=True)
