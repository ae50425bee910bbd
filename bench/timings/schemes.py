"""The other schemes, through the index and by sequential scan."""

from timings import corpus
from timings.measure import (
    INDEXED,
    SEQUENTIAL,
    Contestant,
    column_of,
    connect,
    heading,
    race,
    value_of,
    verdict,
)
from timings.writes import grown, time_build

COPY_RADII = (0.2, 0.38)
FEW_COLORS = """
    SELECT bitsignature_send(color_signature(ARRAY(
        SELECT '#' || left(md5(query || '/' || color), 6)
        FROM generate_series(0, query % 3) color)))
    FROM generate_series(1, 200) query"""


def compare(name: str, query: str, parameters: list[bytes]) -> None:
    """A sequential scan takes as long for any query, so a tenth of them suffices."""
    by_index = Contestant(f"{name}, index", query, parameters, INDEXED)
    by_scan = Contestant(f"{name}, sequential", query, parameters[::10], SEQUENTIAL)
    race([by_index, by_scan], rounds=3)
    for found, expected in zip(by_index.answers[::10], by_scan.answers, strict=True):
        if len(found) != len(expected) or set(found) != set(expected):
            raise RuntimeError(f"the index and the sequential scan disagree on {name}")
    print(by_index.summary(), by_scan.summary(), sep="\n")
    print(verdict(by_scan.mean / by_index.mean, 20), flush=True)


def run() -> None:
    heading("Other schemes")
    top_10 = "SELECT sig <-> $1 FROM {} ORDER BY 1 LIMIT 10"
    with connect() as db:
        for scheme in ("paper", "color", "copy"):
            time_build(corpus.rows(scheme))
        compare("paper, top 10", top_10.format("rows_paper"), corpus.signatures(db, "paper"))
        compare("color of a photo", top_10.format("rows_color"), corpus.signatures(db, "color"))
        compare("1 to 3 colors", top_10.format("rows_color"), column_of(db, FEW_COLORS))
        for radius in COPY_RADII:
            query = f"SELECT id FROM rows_copy WHERE emd_within(sig, $1, {radius})"
            compare(f"copy, within {radius}", query, corpus.signatures(db, "copy"))
        for scheme in ("paper", "color", "copy"):
            wal = value_of(db, "SELECT pg_current_wal_insert_lsn()")
            table = grown(db, f"grown_{scheme}", f"TABLE {corpus.rows(scheme)}")
            written = f"SELECT (pg_current_wal_insert_lsn() - '{wal}') / count(*) FROM {table}"
            print(f"{value_of(db, written):.0f} B of WAL per row")
            db.execute(f"DROP TABLE {table}")
