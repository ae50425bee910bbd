"""Search by regions beside the upload recipe with scheme copy."""

import random
import statistics
from pathlib import Path

from PIL import Image

from edits import jpeg
from reuse.reuses import PARTS
from timings.corpus import exists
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

QUERIES = 200
SEARCH = """SELECT id, m.* FROM {table}, match_regions(regions, $1) m
            WHERE regions && $1 ORDER BY m.matches DESC"""
RECIPE = """SELECT id FROM (
                SELECT id, thumbnail FROM {table} JOIN thumbnails USING (photo)
                WHERE id IN (SELECT id FROM copy_variants($1) variant
                             JOIN {table} ON emd_within(copy_sig, variant, 0.38))
                OFFSET 0) proposed
            WHERE image_correlation(thumbnail, $1) >= 0.7"""


def load(folders: list[str]) -> None:
    """The files, numbered in a shuffled order that starts with the photos that are reused."""
    dice = random.Random(1)
    first, *others = (sorted(Path(folder).rglob("*.[jJ][pP]*[gG]")) for folder in folders)
    dice.shuffle(first)
    rest = sum(others, first[QUERIES:])
    dice.shuffle(rest)
    rest, backdrops = rest[:-QUERIES], rest[-QUERIES:]

    def reuse(number: int) -> bytes:
        make = list(PARTS.values())[number % len(PARTS)]
        photo = Image.open(first[number]).convert("RGB")
        return jpeg(make(photo, lambda: Image.open(dice.choice(backdrops)).convert("RGB"), dice)[1])

    with connect() as db:
        if exists(db, "originals"):
            return
        for table, files in (
            ("originals", (path.read_bytes() for path in first[:QUERIES] + rest)),
            ("reuses", map(reuse, range(QUERIES))),
        ):
            db.execute(f"CREATE TABLE {table} (photo int PRIMARY KEY, data bytea)")
            db.execute(f"ALTER TABLE {table} ALTER data SET STORAGE external")
            with db.cursor().copy(f"COPY {table} FROM STDIN (FORMAT binary)") as copy:
                copy.set_types(["int4", "bytea"])
                for row in enumerate(files):
                    copy.write_row(row)


def extract(db: Database) -> None:
    if not exists(db, "extracted"):
        db.execute("""
            CREATE TABLE extracted AS
                SELECT photo, extract_regions(data) AS regions,
                       extract_signature(data, 'copy') AS copy_sig,
                       image_thumbnail(data, 128) AS thumbnail
                FROM originals;
            CREATE TABLE thumbnails AS SELECT photo, thumbnail FROM extracted;
            ALTER TABLE thumbnails ADD PRIMARY KEY (photo); ANALYZE thumbnails""")


def rows_of(db: Database, count: int) -> str:
    """A query for that many rows. Photos that are not reused repeat, which gives a search as many
    postings, pairs and candidates a row as different photos would."""
    extract(db)
    strangers = value_of(db, "SELECT count(*) FROM extracted") - QUERIES
    return f"""SELECT turn * {strangers} + photo AS id, photo, regions, copy_sig
               FROM generate_series(0, {count // strangers}) turn,
                    LATERAL (SELECT * FROM extracted WHERE turn = 0 OR photo >= {QUERIES}
                             OFFSET 0) photos
               LIMIT {count}"""


def built(db: Database, count: int) -> str:
    table = f"built_{count}"
    if not exists(db, table):
        db.execute(f"CREATE UNLOGGED TABLE {table} AS {rows_of(db, count)}")
        db.execute(f"ALTER TABLE {table} ADD PRIMARY KEY (id)")
        db.execute(f"CREATE INDEX ON {table} USING skgraph (copy_sig)")
        seconds = seconds_for(db, f"CREATE INDEX ON {table} USING skregions (regions)")
        print(f"CREATE INDEX: {seconds:.1f} s")
        db.execute(f"VACUUM ANALYZE {table}")
    stored = value_of(db, f"SELECT avg(pg_column_size(regions)) FROM {table}")
    indexed = megabytes_of(db, f"{table}_regions_idx") * 2**20 / count
    print(f"bytes a picture: {stored:.0f} in the table, {indexed:.0f} in the index")
    return table


def by_regions(db: Database, table: str, name: str = "regions") -> Contestant:
    sets = column_of(db, "SELECT regionset_send(region_query(data)) FROM reuses ORDER BY photo")
    return Contestant(name, SEARCH.format(table=table), sets)


def caught(search: Contestant) -> float:
    """The share of reuses whose photo is among the answers."""
    return statistics.fmean(b"%d" % photo in ids for photo, ids in enumerate(search.answers))


def search(count: int) -> None:
    heading(f"Search of {count:,} rows, extraction aside")
    with connect() as db:
        table = built(db, count)
        files = column_of(db, "SELECT data FROM reuses ORDER BY photo")
        ours = by_regions(db, table)
    recipe = Contestant("copy's recipe", RECIPE.format(table=table), files)
    variants = Contestant("of which copy_variants", "SELECT count(*) FROM copy_variants($1)", files)
    asking = Contestant("region_query", "SELECT region_count(region_query($1))", files)
    bare = Contestant("&& alone", f"SELECT id FROM {table} WHERE regions && $1", ours.parameters)
    race([ours, bare, recipe, variants, asking], rounds=3)
    for contestant in ours, bare, asking, recipe, variants:
        print(contestant.summary())
    print(f"caught: {caught(ours):.1%} by regions, {caught(recipe):.1%} by the recipe")
    for contestant in ours, bare:
        ratio = (recipe.mean - variants.mean) / contestant.mean
        print(f"{contestant.name} against the recipe: {verdict(ratio, 5)}")


def equal_pictures(count: int = 1_000_000) -> None:
    heading(f"{count:,} equal pictures")
    with connect() as db:
        picture = "(SELECT extract_regions(data) FROM originals WHERE photo = 0)"
        db.execute(f"""CREATE UNLOGGED TABLE equal AS
                       SELECT id, {picture} AS regions FROM generate_series(1, {count}) id""")
        stranger = "(SELECT region_query(data) FROM originals WHERE photo = 1)"
        for name, statement in {
            "CREATE INDEX": "CREATE INDEX ON equal USING skregions (regions)",
            "a stranger": f"SELECT count(*) FROM equal WHERE regions && {stranger}",
            "is it known?": f"""SET enable_seqscan = off;
                                SELECT FROM equal WHERE regions && {picture} LIMIT 1""",
        }.items():
            print(f"{name}: {seconds_for(db, statement):.3f} s")
        db.execute("DROP TABLE equal")
