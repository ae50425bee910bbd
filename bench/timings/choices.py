"""Whether the planner picks the faster plan, by scheme, table size, LIMIT and radius."""

import time
from collections.abc import Iterator

from timings import corpus
from timings.measure import Database, column_of, connect, heading, value_of
from timings.scale import large_table

SCHEMES = ("photo", "copy", "color", "pdq", "paper")
LIMITS = (10, 100, 1000, 10000, 30000, 100000)
SHARES = (0.0001, 0.001, 0.01, 0.05, 0.2, 0.5)
PLANS = {
    "sequential": "enable_indexscan enable_bitmapscan",
    "index": "enable_seqscan enable_bitmapscan enable_sort",
    "bitmap": "enable_seqscan enable_indexscan",
}
# Below this many milliseconds, a wrong choice costs less than the planning.
NEGLIGIBLE = 0.3


def measure(db: Database, query: str, disabled: str) -> tuple[str, float, float]:
    """The kind of plan, its cost, and the milliseconds of its faster run."""
    with db.transaction():
        for setting in disabled.split():
            db.execute(f"SET LOCAL {setting} = off")
        plan = value_of(db, f"EXPLAIN (FORMAT json) {query}")[0]["Plan"]
        times: list[float] = []
        while len(times) < 2 or (sum(times) < 20 and len(times) < 9):
            start = time.perf_counter()
            db.execute(query)
            times.append(1000 * (time.perf_counter() - start))
    text = str(plan)
    kind = "bitmap" if "Bitmap" in text else "index" if "Index Scan" in text else "sequential"
    return kind, plan["Total Cost"], min(times)


def searches(db: Database, table: str, q: str) -> Iterator[tuple[str, str, list[str]]]:
    """A name, a query and the kinds of plan that it can have."""
    rows = value_of(db, f"SELECT count(*) FROM {table}")
    for limit in (limit for limit in LIMITS if limit < rows):
        hits = f"SELECT id FROM {table} ORDER BY sig <-> {q} LIMIT {limit}"
        yield f"LIMIT {limit}", f"SELECT sum(id) FROM ({hits}) hits", ["sequential", "index"]
    quantiles = f"percentile_disc(ARRAY{list(SHARES)}) WITHIN GROUP (ORDER BY sig <-> {q})"
    radii = value_of(db, f"SELECT {quantiles} FROM {table}")
    for share, radius in zip(SHARES, radii, strict=True):
        within = f"SELECT sum(id) FROM {table} WHERE emd_within(sig, {q}, {radius})"
        yield f"{share:.2%} within", within, list(PLANS)


def ratios_of(db: Database, table: str, queries: list[str]) -> list[float]:
    ratios = []
    for q in queries:
        for name, query, kinds in searches(db, table, q):
            plans = {kind: measure(db, query, PLANS[kind])[1:] for kind in kinds}
            chosen = measure(db, query, "")[0]
            best = min(milliseconds for _, milliseconds in plans.values())
            ratios.append(max(plans[chosen][1], NEGLIGIBLE) / max(best, NEGLIGIBLE))
            times = ", ".join(f"{k} {ms:.2f} ms (cost {c:.0f})" for k, (c, ms) in plans.items())
            print(f"{table:<14} {name:<14} {chosen:<10} {ratios[-1]:4.1f}x  {times}", flush=True)
    return ratios


def summarize(ratios: list[float]) -> None:
    near = sum(ratio <= 1.5 for ratio in ratios)
    print(f"{near} of {len(ratios)} choices within 1.5x of the best, the worst {max(ratios):.1f}x")


def run() -> None:
    heading("The plan chosen, its time over the fastest one's, and each plan's time")
    ratios = []
    with connect() as db:
        for scheme in SCHEMES:
            photos = corpus.rows(scheme)
            sample = f"SELECT * FROM {photos} ORDER BY hashint4(id) LIMIT "
            tables = [corpus.table(f"{photos}_{n}", f"{sample}{n}") for n in (1000, 16000)]
            asked = f"SELECT quote_literal(sig) FROM {corpus.extracted(scheme)} WHERE is_query"
            queries = column_of(db, f"{asked} ORDER BY id")[::100]
            for table in (*tables, photos, *([large_table()] if scheme == "photo" else [])):
                ratios += ratios_of(db, corpus.indexed(table), queries)
    summarize(ratios)
