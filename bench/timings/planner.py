"""Whether the planner picks the faster plan, by table size and filter."""

from timings import corpus
from timings.measure import INDEXED, Contestant, Database, connect, heading, race, value_of
from timings.scale import large_table
from timings.search import top_10

SHARES = (1, 0.1, 0.01, 0.001, 0.0001)
# Ordering by a sum keeps the skgraph index out, and leaves any other.
WITHOUT_SKGRAPH = ("sig <-> $1", "(sig <-> $1) + 0")


def worst_ratio(db: Database, table: str, label: str) -> float:
    parameters = corpus.signatures(db)[::40]
    ratios = []
    print(f"{label:<34}", end="")
    for share in SHARES:
        query = top_10(table, f"tag < {round(share * corpus.TAGS)}")
        ordered = Contestant("", query, parameters, INDEXED)
        sorting = Contestant("", query.replace(*WITHOUT_SKGRAPH), parameters)
        chosen = Contestant("", query, parameters)
        race([ordered, sorting, chosen], rounds=3)
        literal = value_of(db, f"SELECT quote_literal(sig) FROM {table} LIMIT 1")
        plan = db.execute(f"EXPLAIN {query.replace('$1', literal)}").fetchall()
        is_ordered = any("Order By" in line for (line,) in plan)
        ratios.append(chosen.mean / min(ordered.mean, sorting.mean))
        times = f"{ordered.mean:.2f}/{sorting.mean:.2f}"
        print(f"{'index' if is_ordered else 'sort'} {times} {ratios[-1]:.1f}x".rjust(28), end="")
    print(flush=True)
    return max(ratios)


def run() -> None:
    heading("The plan chosen, ms by index/by sort, and its time over the faster one's")
    print(" " * 34 + "".join(f"{share:.2%} pass".rjust(28) for share in SHARES))
    photos = corpus.rows("photo")
    tables = [
        corpus.table(f"rows_{size}", f"SELECT * FROM {photos} ORDER BY hashint4(id) LIMIT {size}")
        for size in (100, 1000, 16000)
    ]
    worst = 1.0
    with connect() as db:
        for table in (*tables, photos, large_table()):
            count = value_of(db, f"SELECT count(*) FROM {corpus.indexed(table)}")
            worst = max(worst, worst_ratio(db, table, f"{count} rows"))
            db.execute(f"CREATE INDEX by_tag ON {table} (tag)")
            worst = max(worst, worst_ratio(db, table, f"{count} rows, B-tree on the filter"))
            db.execute("DROP INDEX by_tag")
    print(f"worst: {worst:.1f}x (target: at most 2x)")
