"""Connections, clocks and the printing of results."""

import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import psycopg

Database = psycopg.Connection[Any]
ROUNDS = 5
SEQUENTIAL = {"enable_indexscan": "off", "enable_bitmapscan": "off"}
INDEXED = {"enable_seqscan": "off", "enable_sort": "off"}


def connect(settings: dict[str, str] | None = None) -> Database:
    """On one core, unless the settings say otherwise."""
    db = psycopg.connect(autocommit=True, prepare_threshold=None)
    quiet = {"jit": "off", "max_parallel_workers_per_gather": "0", "client_min_messages": "error"}
    for name, value in (quiet | (settings or {})).items():
        db.execute("SELECT set_config(%s, %s, false)", [name, value])
    return db


def value_of(db: Database, query: str) -> Any:
    return db.execute(query).fetchall()[0][0]


def column_of(db: Database, query: str) -> list[Any]:
    return [row[0] for row in db.execute(query)]


def seconds_for(db: Database, statement: str) -> float:
    start = time.perf_counter()
    db.execute(statement)
    return time.perf_counter() - start


def megabytes_of(db: Database, relation: str) -> float:
    return float(value_of(db, f"SELECT pg_relation_size('{relation}')")) / 2**20


@dataclass
class Contestant:
    """A prepared statement with one binary parameter, on a connection of its own."""

    name: str
    query: str
    parameters: Sequence[bytes]
    settings: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.db = connect(self.settings)
        self.check(self.db.pgconn.prepare(b"timed", self.query.encode()))
        self.rounds: list[list[float]] = []
        self.answers: list[list[bytes | None]] = []

    @staticmethod
    def check(result: Any) -> None:
        if result.error_message:
            raise RuntimeError(result.error_message.decode())

    def run(self) -> None:
        """One round over all parameters. Keeps the first column of the answers."""
        times, results = [], []
        for parameter in self.parameters:
            start = time.perf_counter()
            results.append(self.db.pgconn.exec_prepared(b"timed", [parameter], [1]))
            times.append(1000 * (time.perf_counter() - start))
            self.check(results[-1])
        self.rounds.append(times)
        self.answers = [[r.get_value(row, 0) for row in range(r.ntuples)] for r in results]

    @property
    def times(self) -> list[float]:
        """Milliseconds for each parameter: the median over the rounds."""
        return [statistics.median(times) for times in zip(*self.rounds, strict=True)]

    @property
    def mean(self) -> float:
        return statistics.mean(time for times in self.rounds for time in times)

    def summary(self) -> str:
        """The percentiles are over single runs."""
        times = sorted(time for times in self.rounds for time in times)
        p50, p99 = times[len(times) // 2], times[len(times) * 99 // 100]
        return f"{self.name:<44} {self.mean:9.3f} ms  (p50 {p50:.3f}, p99 {p99:.3f})"


def race(contestants: Sequence[Contestant], rounds: int = ROUNDS) -> None:
    """Takes turns, so that a drift in the machine's speed hits all alike. Warms up first."""
    for contestant in contestants:
        contestant.run()
        contestant.rounds.clear()
    for _ in range(rounds):
        for contestant in contestants:
            contestant.run()
    for contestant in contestants:
        contestant.db.close()


def heading(text: str) -> None:
    print(f"\n== {text}", flush=True)


def verdict(ratio: float, target: float) -> str:
    return f"{ratio:.2f}x (target {target:g}x{'' if ratio >= target else ': SHORT'})"
