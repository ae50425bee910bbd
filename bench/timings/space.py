"""Indexes that lose most of their rows, or have them replaced by bursts of equal ones."""

from timings import corpus
from timings.measure import INDEXED, Contestant, connect, heading, megabytes_of, race, seconds_for
from timings.search import top_10

BURST, LIVE_BURSTS, ROUNDS, BURSTS_A_ROUND = 250, 160, 60, 16


def thinned(scheme: str, condition: str) -> None:
    with connect() as db:
        db.execute(f"CREATE TABLE thinned AS SELECT id, sig FROM {corpus.rows(scheme)}")
        db.execute("CREATE INDEX ON thinned USING skgraph (sig)")
        db.execute("DELETE FROM thinned WHERE hashint4(id) % 10 <> 0")
        print(f"{scheme}: VACUUM takes {seconds_for(db, 'VACUUM ANALYZE thinned'):.2f} s")
        db.execute(
            "CREATE TABLE rebuilt AS TABLE thinned; CREATE INDEX ON rebuilt USING skgraph (sig)"
        )
        for mode in ("exact", "graph") if condition == "true" else ("exact",):
            settings = INDEXED | {"skgraph.search": mode}
            pair = [
                Contestant(
                    f"{name}, {mode}",
                    top_10(name, condition),
                    corpus.signatures(db, scheme),
                    settings,
                )
                for name in ("thinned", "rebuilt")
            ]
            race(pair)
            print(
                *(each.summary() for each in pair), f"{pair[0].mean / pair[1].mean:.2f}x", sep="\n"
            )
        db.execute("DROP TABLE thinned, rebuilt")


def bursts() -> None:
    add = f"""INSERT INTO bursts SELECT number, sig FROM numbered, generate_series(1, {BURST})
              WHERE number > %s AND number <= %s ORDER BY number"""
    with connect() as db:
        db.execute(f"""
            CREATE TEMP TABLE numbered AS
            SELECT row_number() OVER (ORDER BY hashint4(id)) AS number, sig
            FROM {corpus.rows("photo")} ORDER BY 1 LIMIT {LIVE_BURSTS + ROUNDS * BURSTS_A_ROUND};
            CREATE TABLE bursts (number bigint, sig bitsignature);
            CREATE INDEX bursts_index ON bursts USING skgraph (sig)""")
        db.execute(add, [0, LIVE_BURSTS])
        for turn in range(ROUNDS + 1):
            if turn % 10 == 0:
                print(f"after {turn} rounds: {megabytes_of(db, 'bursts_index'):.1f} MB", flush=True)
            gone = (turn + 1) * BURSTS_A_ROUND
            db.execute("DELETE FROM bursts WHERE number <= %s", [gone])
            db.execute("VACUUM bursts")
            db.execute(add, [LIVE_BURSTS + gone - BURSTS_A_ROUND, LIVE_BURSTS + gone])
        db.execute("DROP TABLE bursts")


def run() -> None:
    heading("After deleting 90% and VACUUM")
    thinned("photo", "true")
    thinned("copy", "emd_within(sig, $1, 0.38)")
    heading(f"{BURST * LIVE_BURSTS} rows, replaced oldest first in bursts of {BURST} equal ones")
    bursts()
