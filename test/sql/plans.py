"""Runs a query through a skgraph index, or without one, and checks that it went that way."""

from contextlib import contextmanager


@contextmanager
def settings(db, **values):
    """A transaction with these settings; two underscores in a name stand for a dot."""
    with db.transaction():
        for name, value in values.items():
            db.execute("SELECT set_config(%s, %s, true)", [name.replace("__", "."), str(value)])
        yield


def plan_of(db, query):
    return "\n".join(line for (line,) in db.execute(f"EXPLAIN (COSTS OFF) {query}"))


def uses_skgraph(plan):
    return "Order By: " in plan or " <~ " in plan


def by_index(db, query, **values):
    with settings(db, enable_seqscan="off", jit="off", **values):
        plan = plan_of(db, query)
        assert uses_skgraph(plan), plan
        return db.execute(query, prepare=False).fetchall()


def by_sequential_scan(db, query):
    with settings(db, enable_indexscan="off", enable_bitmapscan="off", jit="off"):
        plan = plan_of(db, query)
        assert not uses_skgraph(plan), plan
        return db.execute(query, prepare=False).fetchall()


def buffers_so_far(db):
    db.execute("SELECT pg_stat_force_next_flush()")
    query = "SELECT pg_stat_get_blocks_fetched(to_regclass('t_sig_idx'))"
    return db.execute(query).fetchone()[0] or 0


def buffers_of(db, *statements):
    """Of the index t_sig_idx."""
    before = buffers_so_far(db)
    for statement in statements:
        db.execute(statement)
    return buffers_so_far(db) - before
