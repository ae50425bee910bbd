"""Plans on a large table: filters outside the index, and what parallel workers gain."""

import statistics

from timings import corpus
from timings.large import mixed_table
from timings.measure import (
    INDEXED,
    Contestant,
    connect,
    heading,
    race,
    value_of,
)
from timings.scale import large_table
from timings.search import top_10

PROCESSES: dict[str, dict[str, str]] = {
    "alone": {},
    "with a worker": {"max_parallel_workers_per_gather": "1"},
}
# This leaves bitmap scans, which have no order.
WITHOUT_ORDER = {"enable_indexscan": "off"}


def indexed_table(millions: tuple[str, ...]) -> str:
    return corpus.indexed(mixed_table(int(millions[0])) if millions else large_table())


def compare(name: str, contestants: list[Contestant], rounds: int = 2) -> None:
    """The ratios are of the first to the last."""
    race(contestants, rounds)
    ratios = [a / b for a, b in zip(contestants[0].times, contestants[-1].times, strict=True)]
    times = ", ".join(f"{each.name} {each.mean:.1f} ms" for each in contestants)
    ratio = contestants[0].mean / contestants[-1].mean
    print(f"{name:<28} {times}: {ratio:.2f}x, at worst {max(ratios):.2f}x", flush=True)


def plan_of(contestant: Contestant) -> bytes:
    result = contestant.db.pgconn.exec_params(
        f"EXPLAIN {contestant.query}".encode(), contestant.parameters[:1], param_formats=[1]
    )
    contestant.check(result)
    return b"\n".join(result.get_value(row, 0) or b"" for row in range(result.ntuples))


def outside(*millions: str) -> None:
    """With the planner's defaults. A sub-select hides a filter's value from it."""
    table = indexed_table(millions)
    photos = f"SELECT id AS photo, tag FROM {corpus.rows('photo')}"
    labels = corpus.table("labels", f"{photos} UNION ALL SELECT -1, -1")
    joined = f"{corpus.PHOTO} IN (SELECT photo FROM {labels} WHERE tag < (SELECT {{}}))"
    with connect() as db:
        db.execute(f"CREATE UNIQUE INDEX IF NOT EXISTS labels_index ON {labels} (photo)")
        db.execute(f"CREATE INDEX IF NOT EXISTS {table}_fifths ON {table} ((id / 10000 % 5))")
        db.execute(f"ANALYZE {table}")
        queries = corpus.signatures(db)[::50]
    far = f"""(SELECT percentile_disc(0.9) WITHIN GROUP (ORDER BY emd(sig, $1))
               FROM {table} TABLESAMPLE system (0.1) REPEATABLE (1))"""
    conditions = {
        "every tenth photo": "id % 10 = (SELECT 1)",
        "every thousandth": "id % 1000 = (SELECT 1)",
        "the farthest tenth": f"emd(sig, $1) > {far}",
        "nothing": "id % 10 = (SELECT -1)",
        "nothing, by a join": joined.format(0),
        "nothing, by an empty join": joined.format(-1),
        "nothing, by a B-tree": "id / 10000 % 5 = (SELECT -1)",
        "nothing, beside random()": "id % 10 = (SELECT -1) AND random() < 0.5",
        "nothing, by random()": "random() < (SELECT -1)",
    }
    for how, settings in PROCESSES.items():
        heading(f"Filters outside the index of {table}, {how}")
        for name, condition in conditions.items():
            query = top_10(table, condition)
            ours = Contestant("index", query, queries, settings)
            assert b"skgraph fallback" in plan_of(ours), name
            compare(name, [ours, Contestant("no index", query, queries, settings | WITHOUT_ORDER)])
    with connect() as db:
        db.execute(f"DROP INDEX {table}_fifths")


def time_in_new_process(search: Contestant) -> float:
    """Of the first run in a connection, which like a worker has yet to map the pages."""
    times = []
    for parameter in search.parameters:
        fresh = Contestant("", search.query, [parameter], search.settings)
        with fresh.db:
            plan_of(fresh)
            fresh.run()
        times.append(fresh.mean)
    return statistics.mean(times)


def bound_gain(name: str, search: Contestant) -> None:
    """If a worker started at once, and the scan were divided without loss."""
    race([search], 2)
    fresh = time_in_new_process(search)
    print(f"{name:<28} {search.mean:.1f} ms, in a new process {fresh:.1f} ms", end=": ")
    print(f"a worker could gain {1 + search.mean / fresh:.2f}x", flush=True)


def workers(*millions: str) -> None:
    table, photos = indexed_table(millions), corpus.indexed(corpus.rows("photo"))
    with connect() as db:
        queries = corpus.signatures(db)[::50]
        db.execute(f"""CREATE OR REPLACE FUNCTION nearest(q bitsignature) RETURNS int[]
                       STABLE PARALLEL SAFE COST 100000
                       RETURN ARRAY(SELECT id FROM {photos} ORDER BY emd(sig, q) LIMIT 10)""")
        sample = f"{table} TABLESAMPLE system (1) REPEATABLE (1)"
        first = f"(SELECT sig FROM {corpus.extracted('photo')} WHERE is_query ORDER BY id LIMIT 1)"
        radii = {
            share: value_of(
                db,
                f"""SELECT percentile_disc({share}) WITHIN GROUP (ORDER BY emd(sig, {first}))
                    FROM {sample}""",
            )
            for share in (0.001, 0.01, 0.05)
        }

    heading(f"One search of {table}")
    bound_gain("top 10", Contestant("", top_10(table), queries, INDEXED))
    for share, radius in radii.items():
        within = f"SELECT count(id) FROM {table} WHERE emd_within(sig, $1, {radius})"
        bound_gain(f"emd_within, {share:.1%}", Contestant("", within, queries[:1], INDEXED))
        compare(
            "  as planned", [Contestant(n, within, queries[:1], s) for n, s in PROCESSES.items()], 3
        )

    heading(f"A search of {photos} for each of every 50th row")
    for name, query in {
        "emd_within join": f"""SELECT count(*) FROM {photos} a JOIN {photos} b
                               ON emd_within(a.sig, b.sig, 0.1) WHERE a.id % 50 = $1::int""",
        "top 10, by a function": f"""SELECT sum(cardinality(nearest(sig))) FROM {photos}
                                     WHERE id % 50 = $1::int""",
    }.items():
        compare(name, [Contestant(n, query, [bytes(4)], s) for n, s in PROCESSES.items()])
