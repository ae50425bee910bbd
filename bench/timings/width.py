"""The functions on signatures, COPY, VACUUM, joins and long scans, to show what is out of line."""

import time

from timings import corpus
from timings.measure import INDEXED, SEQUENTIAL, Database, connect, heading, seconds_for, value_of

SAMPLE = 200
# Expressions over each scheme's a and b of a sample of photos. bench/images times those on images.
FUNCTIONS = [
    *(f"emd({scheme}_a, {scheme}_b)" for scheme in ("photo", "copy", "color", "paper")),
    "emd_within(photo_a, photo_b, 0.2)",
    "(SELECT count(*) FROM emd_flows(photo_a, photo_b))",
    "(SELECT count(*) FROM signature_weights(photo_a))",
    "(SELECT count(*) FROM ground_distances(signature_scheme(photo_a)))",
    "signature_embedding(photo_a)",
    "color_signature(photo_a)",
    "color_signature('#' || left(md5(id::text), 6))",
    "make_signature(photo_a::varbit, 'photo')",
    "photo_a::text::bitsignature",
    "photo_a = photo_b",
    "paper_a | paper_b",
    "paper_a @> paper_b",
]


def report(name: str, seconds: float, count: int = 1) -> None:
    each = f"  {1e6 * seconds / count:10.2f} us each" if count > 1 else ""
    print(f"{name:<68} {1000 * seconds:10.2f} ms{each}", flush=True)


def best_of_three(db: Database, statement: str) -> float:
    return min(seconds_for(db, statement) for _ in range(3))


def functions(db: Database) -> None:
    columns = ", ".join(
        f"extract_signature({image}, '{scheme}') AS {scheme}_{side}"
        for scheme in ("photo", "copy", "color", "paper")
        for image, side in (("data", "a"), ("other_data", "b"))
    )
    pairs = f"""SELECT id, data, lead(data, {SAMPLE // 2}) OVER (ORDER BY id) AS other_data
                FROM files WHERE id < {2 * SAMPLE} ORDER BY id LIMIT {SAMPLE}"""
    corpus.table("sample", f"SELECT *, {columns} FROM ({pairs}) pairs")
    for expression in FUNCTIONS:
        report(expression, best_of_three(db, f"SELECT count({expression}) FROM sample"), SAMPLE)


def copying(db: Database, table: str, count: int) -> None:
    for form in ("text", "binary"):
        db.execute(f"CREATE TEMPORARY TABLE copied (LIKE {table})")
        path = f"{value_of(db, 'SHOW data_directory')}/copied"
        for direction in (f"{table} TO", "copied FROM"):
            seconds = seconds_for(db, f"COPY {direction} '{path}' (FORMAT {form})")
            report(f"COPY {direction.split()[1]}, {form}", seconds, count)
        db.execute("DROP TABLE copied")


def long_scans(table: str) -> None:
    query = f"(SELECT sig FROM {corpus.extracted('photo')} WHERE is_query ORDER BY id LIMIT 1)"
    with connect() as db:
        query = value_of(db, f"SELECT quote_literal({query})")
    for name, settings in (("index", INDEXED), ("sequential", SEQUENTIAL)):
        with connect(settings) as db:
            for limit in ("100", "1000", "ALL"):
                inner = f"SELECT id FROM {table} ORDER BY sig <-> {query} LIMIT {limit}"
                seconds = best_of_three(db, f"SELECT count(*) FROM ({inner}) found")
                report(f"LIMIT {limit}, {name}", seconds)


def joins(db: Database) -> None:
    for scheme, radius in (("photo", 0.1), ("copy", 0.2), ("copy", 0.38)):
        table = corpus.indexed(corpus.rows(scheme))
        join = f"""SELECT count(*) FROM (SELECT sig FROM {table} WHERE tag < 500 LIMIT 1000) a
                   JOIN {table} b ON emd_within(a.sig, b.sig, {radius})"""
        report(f"join of 1,000 rows, {scheme} within {radius}", best_of_three(db, join), 1000)


def upkeep(db: Database, table: str, count: int) -> None:
    db.execute(f"CREATE TABLE kept WITH (autovacuum_enabled = off) AS TABLE {table}")
    corpus.indexed("kept")
    for function in ("skgraph_verify", "skgraph_clusters", "skgraph_edges"):
        report(function, best_of_three(db, f"SELECT count(*) FROM {function}('kept_index')"), count)
    db.execute(f"DELETE FROM kept WHERE tag < {corpus.TAGS // 10}")
    start = time.perf_counter()
    db.execute("VACUUM kept")
    report("VACUUM after deleting a tenth", time.perf_counter() - start, count)
    db.execute("DROP TABLE kept")


def run() -> None:
    heading("Functions, on the first photos")
    table = corpus.indexed(corpus.rows("photo"))
    with connect() as db:
        count = value_of(db, f"SELECT count(*) FROM {table}")
        functions(db)
        heading(f"Statements, on {count} rows")
        copying(db, table, count)
        long_scans(table)
        joins(db)
        upkeep(db, table, count)
