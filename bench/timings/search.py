"""A top 10 beside pgvector, with and without filters."""

import statistics
from collections.abc import Callable, Sequence

from timings import corpus
from timings.measure import (
    INDEXED,
    ROUNDS,
    SEQUENTIAL,
    Contestant,
    Database,
    connect,
    heading,
    race,
    value_of,
    verdict,
)

RECALL = 0.99
GREATEST_EF_SEARCH = 1000
Curve = list[tuple[float, float]]


def top_10(table: str, condition: str = "true") -> str:
    operator = "<+>" if table.endswith("_vectors") else "<->"
    return f"SELECT id FROM {table} WHERE {condition} ORDER BY sig {operator} $1 LIMIT 10"


class Field:
    """The contestants for one table and filter, and the truth to score them by."""

    def __init__(
        self, db: Database, table: str, share: float = 1, queries: Sequence[bytes] = ()
    ) -> None:
        self.db, self.table = db, corpus.indexed(table)
        self.condition = "true" if share == 1 else f"tag < {round(share * corpus.TAGS)}"
        self.signatures = list(queries) or corpus.signatures(db)
        # A row tied with the true tenth is a hit. The tests hold exact search to a sequential scan.
        truth = Contestant(
            "truth",
            f"""SELECT id FROM {table} WHERE {self.condition} ORDER BY sig <-> $1
                FETCH FIRST 10 ROWS WITH TIES""",
            self.signatures,
            INDEXED,
        )
        with truth.db:
            truth.run()
        self.truth = [set(answer) for answer in truth.answers]

    def recall(self, contestant: Contestant) -> float:
        pairs = zip(self.truth, contestant.answers, strict=True)
        return statistics.mean(len(truth.intersection(found)) / 10 for truth, found in pairs)

    def exact(self) -> Contestant:
        query = top_10(self.table, self.condition)
        return Contestant("skgraph, exact", query, self.signatures, INDEXED)

    def graph(self, probes: int) -> Contestant:
        settings = INDEXED | {"skgraph.search": "graph", "skgraph.probes": str(probes)}
        query = top_10(self.table, self.condition)
        name = f"skgraph, graph, probes {probes}" if probes else "skgraph, graph, default"
        return Contestant(name, query, self.signatures, settings)

    def hnsw(self, ef_search: int) -> Contestant:
        settings = INDEXED | {"hnsw.ef_search": str(ef_search)}
        if self.condition != "true":
            # The relaxed order is the faster one, and has the better recall.
            settings |= {"hnsw.iterative_scan": "relaxed_order", "hnsw.scan_mem_multiplier": "16"}
        query = top_10(corpus.indexed(corpus.vectors(self.db, self.table)), self.condition)
        name = f"pgvector HNSW, ef_search {ef_search}"
        return Contestant(name, query, corpus.embeddings(self.db), settings)

    def tuned_graph(self) -> Contestant:
        return self.least_for_recall(self.graph, 2**31 - 1)

    def tuned_hnsw(self) -> Contestant:
        return self.least_for_recall(self.hnsw, GREATEST_EF_SEARCH)

    def least_for_recall(self, make: Callable[[int], Contestant], greatest: int) -> Contestant:
        """By doubling, and then by bisection to within 3%."""

        def suffices(setting: int) -> bool:
            contestant = make(setting)
            with contestant.db:
                contestant.run()
            return self.recall(contestant) >= RECALL

        low, high = 0, 32
        while high < greatest and not suffices(high):
            low, high = high, min(2 * high, greatest)
        while high - low > max(1, high // 32):
            middle = (low + high) // 2
            low, high = (low, middle) if suffices(middle) else (middle, high)
        return make(high)

    def report(self, contestants: Sequence[Contestant], rounds: int = ROUNDS) -> None:
        race(contestants, rounds)
        for contestant in contestants:
            print(f"{contestant.summary()}  recall {self.recall(contestant):.3f}", flush=True)

    def compare(self, graph_target: float) -> None:
        exact = self.exact()
        graph, hnsw = self.graph(0), self.tuned_hnsw()
        self.report([exact, graph, hnsw])
        print(f"exact: {verdict(hnsw.mean / exact.mean, 2)}", end="; ")
        print(f"graph: {verdict(hnsw.mean / graph.mean, graph_target)}")

    def curve(self, contestants: Sequence[Contestant]) -> Curve:
        race(contestants, rounds=3)
        return [(contestant.mean, self.recall(contestant)) for contestant in contestants]


def plot(field: Field, path: str) -> None:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(6.4, 3.6), dpi=100, layout="constrained")
    curves = {
        "skgraph, graph": [field.graph(probes) for probes in (32, 48, 64, 96, 128, 192, 256, 384)],
        "skgraph, exact": [field.exact()],
        "pgvector HNSW": [field.hnsw(ef) for ef in (32, 48, 64, 96, 128, 192, 256, 384)],
    }
    for name, contestants in curves.items():
        axes.plot(*zip(*field.curve(contestants), strict=True), marker="o", label=name)
    axes.set(xlabel="milliseconds for a top 10", ylabel="recall", xlim=(0, None))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(path)


def without_index(db: Database, table: str) -> None:
    heading("Top 10 without an index")
    ours = Contestant("rbir", top_10(table), corpus.signatures(db)[::20], SEQUENTIAL)
    query = top_10(corpus.vectors(db, table))
    theirs = Contestant("pgvector", query, corpus.embeddings(db)[::20], SEQUENTIAL)
    race([ours, theirs])
    print(ours.summary(), theirs.summary(), verdict(theirs.mean / ours.mean, 2), sep="\n")


def run(plot_path: str | None = None) -> None:
    with connect() as db:
        table = corpus.rows("photo")
        count = value_of(db, f"SELECT count(*) FROM {table}")
        buffers = value_of(db, "SHOW shared_buffers")
        for share in (1, 0.1, 0.01):
            heading(f"Top 10 of {count} rows, {share:.0%} pass, shared_buffers {buffers}")
            field = Field(db, table, share)
            field.compare(graph_target=3 if share == 1 else 2)
            if share == 1 and plot_path:
                plot(field, plot_path)
        without_index(db, table)
