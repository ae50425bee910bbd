"""Watches a backend's memory, processor time and progress while it runs a statement."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg

from image_files import backend_kilobytes


def peak_megabytes(session, statement):
    before = backend_kilobytes(session, "VmSize")
    session.execute(statement)
    return (backend_kilobytes(session, "VmPeak") - before) / 1024


def cpu_seconds(session):
    """Unlike the clock, this does not depend on what else the machine runs."""
    return int(Path(f"/proc/{session.info.backend_pid}/schedstat").read_text().split()[0]) / 1e9


def cpu_seconds_after_cancel(session, statement, head_start):
    """None if the statement ends first."""
    start = cpu_seconds(session)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(session.execute, statement)
        while cpu_seconds(session) - start < head_start and not running.done():
            time.sleep(0.002)
        session.cancel()
        cancelled = cpu_seconds(session)
        if running.exception() is None:
            return None
    assert isinstance(running.exception(), psycopg.errors.QueryCanceled)
    return cpu_seconds(session) - cancelled


def check_cancelling(session, statement):
    start = cpu_seconds(session)
    session.execute(statement)
    whole = cpu_seconds(session) - start
    delays = [cpu_seconds_after_cancel(session, statement, whole * n / 5) for n in range(1, 5)]
    assert max(delay for delay in delays if delay is not None) < max(whole / 6, 0.05)


def build_progress(watcher, session, statement, phases):
    """The last blocks done, tuples done and tuples in all that each phase reported, in order."""
    query = """SELECT split_part(phase, ': ', 2), blocks_done, tuples_done, tuples_total
               FROM pg_stat_progress_create_index WHERE pid = %s"""
    seen = {}

    # A short phase may pass between two looks.
    for _ in range(20):
        looks = []
        with ThreadPoolExecutor() as pool:
            running = pool.submit(session.execute, statement)
            while not running.done():
                looks += watcher.execute(query, [session.info.backend_pid]).fetchall()
            running.result()
        places = [phases.index(look[0]) for look in looks if look[0] in phases]
        assert places == sorted(places)
        seen |= {phase: counts for phase, *counts in looks}
        if seen.keys() >= set(phases):
            break
    assert seen.keys() >= set(phases)
    return seen
