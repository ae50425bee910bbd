"""The tables that the timings share. Each is made when it is first needed."""

from pathlib import Path

from timings.measure import Database, column_of, connect, value_of

QUERIES = 200
TAGS = 10000
PARALLEL = {"max_parallel_workers_per_gather": "1", "parallel_tuple_cost": "0"}
PHOTO = "id % 1000000"
# A filter on the tag passes a known share of the rows: a run of photos, and so whole classes.
TAG = f"({PHOTO})::bigint * {TAGS} / (SELECT count(*) FROM files WHERE NOT is_query)"


def photos_in(folders: list[str]) -> list[Path]:
    return [
        path
        for folder in folders
        for path in sorted(Path(folder).rglob("*"))
        if path.suffix.lower() in (".jpg", ".jpeg", ".png")
    ]


def load(query_folder: str, *folders: str) -> None:
    """The table files, in the order of paths, which is by class, and last the queries."""
    paths, others = photos_in(list(folders)), photos_in([query_folder])
    queries = range(len(paths), len(paths) + QUERIES)
    paths += [others[index * len(others) // QUERIES] for index in range(QUERIES)]
    with connect() as db:
        db.execute("CREATE EXTENSION IF NOT EXISTS rbir; CREATE EXTENSION IF NOT EXISTS vector")
        db.execute("CREATE TABLE files (id int, is_query boolean, data bytea)")
        db.execute("ALTER TABLE files ALTER data SET STORAGE external")
        with db.cursor().copy("COPY files FROM STDIN (FORMAT binary)") as copy:
            copy.set_types(["int4", "bool", "bytea"])
            for index, path in enumerate(paths):
                copy.write_row((index, index in queries, path.read_bytes()))
        print(f"{len(paths)} photos; {value_of(db, 'SELECT version()')}")


def exists(db: Database, relation: str) -> bool:
    return bool(value_of(db, f"SELECT to_regclass('{relation}') IS NOT NULL"))


def table(name: str, query: str) -> str:
    with connect(PARALLEL) as db:
        if not exists(db, name):
            db.execute(f"CREATE TABLE {name} AS {query}")
            db.execute(f"VACUUM ANALYZE {name}")
    return name


def extracted(scheme: str) -> str:
    """Signatures of all files."""
    source = f"SELECT id, is_query, try_extract_signature(data, '{scheme}') AS sig FROM files"
    if scheme == "color":
        source = f"SELECT id, is_query, color_signature(sig) AS sig FROM {extracted('photo')}"
    return table(f"all_{scheme}", source)


def rows(scheme: str) -> str:
    """A table of id, tag and sig, without the query photos."""
    return table(
        f"rows_{scheme}",
        f"""SELECT id, {TAG} AS tag, sig FROM {extracted(scheme)}
            WHERE NOT is_query AND sig IS NOT NULL ORDER BY id""",
    )


def embedding(db: Database) -> str:
    """The expression that turns sig into pgvector's type."""
    first = f"SELECT sig FROM {rows('photo')} LIMIT 1"
    length = value_of(db, f"SELECT cardinality(signature_embedding(({first})))")
    return f"signature_embedding(sig)::halfvec({length})"


def vectors(db: Database, source: str) -> str:
    columns = f"id, {TAG} AS tag, {embedding(db)} AS sig"
    return table(f"{source}_vectors", f"SELECT {columns} FROM {source}")


def crops(per_photo: int, photos: str = "files") -> str:
    """A query for id, tag and sig of that many different crops of each photo."""
    return f"""
        SELECT id, {TAG} AS tag, sig FROM (
            SELECT 1000000 * (crop + 1) + id AS id, extract_region_signature(data, box(
                       point(width * 0.15 * (crop % 3), height * 0.15 * (crop / 3 % 3)),
                       point(width * (0.7 + 0.15 * (crop % 3)),
                             height * (0.7 + 0.15 * (crop / 3 % 3))))) AS sig
            FROM {photos}, image_info(data), generate_series(0, {per_photo - 1}) crop
            WHERE NOT is_query AND error IS NULL) cropped"""


def query_values(db: Database, scheme: str, expression: str) -> list[bytes]:
    """The query photos in binary form, by an expression of sig."""
    return column_of(db, f"SELECT {expression} FROM {extracted(scheme)} WHERE is_query ORDER BY id")


def signatures(db: Database, scheme: str = "photo") -> list[bytes]:
    return query_values(db, scheme, "bitsignature_send(sig)")


def embeddings(db: Database) -> list[bytes]:
    return query_values(db, "photo", f"halfvec_send({embedding(db)})")


def index_statement(name: str) -> str:
    method = "hnsw (sig halfvec_l1_ops)" if name.endswith("_vectors") else "skgraph (sig)"
    return f"CREATE INDEX {name}_index ON {name} USING {method}"


def indexed(name: str) -> str:
    """skgraph is built with the default memory, and HNSW with enough to hold its graph."""
    with connect({"maintenance_work_mem": "8GB"} if name.endswith("_vectors") else {}) as db:
        if not exists(db, f"{name}_index"):
            db.execute(index_statement(name))
    return name
