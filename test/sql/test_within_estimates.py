"""The planner's estimate of how many rows emd_within passes."""

import statistics

import pytest

import signatures
from plans import plan_of

ROWS = 9000
NOT_NULL = 6000


def estimate(db, query):
    return db.execute(f"EXPLAIN (FORMAT json) {query}").fetchone()[0][0]["Plan"]["Plan Rows"]


@pytest.fixture(scope="module", params=signatures.SCHEMES)
def sigs(request, module_db):
    """Fills table t, a third of it with NULLs."""
    module_db.execute("DROP TABLE IF EXISTS t")
    generated = signatures.create_table(module_db, "t", request.param, ROWS)
    module_db.execute("UPDATE t SET sig = NULL WHERE id % 3 = 0")
    module_db.execute("CREATE INDEX ON t USING skgraph (sig)")
    module_db.execute("VACUUM ANALYZE t")
    return generated


def radius_and_share(db, distances, part):
    """The radius that takes in this part of the distances, and the share that ties make of it."""
    values = sorted(d for (d,) in db.execute(distances) if d is not None)
    radius = values[int(part * (len(values) - 1))]
    return radius, sum(d <= radius for d in values) / len(values)


@pytest.mark.parametrize(("part", "error"), [(0.2, 0.2), (0.5, 0.1), (1, 0.01)])
def test_a_known_signature(module_db, sigs, part, error):
    """The error is one standard deviation of a share among the 100 values that ANALYZE keeps."""
    ratios = []
    for sig in sigs[:8]:
        radius, share = radius_and_share(module_db, f"SELECT sig <-> '{sig}' FROM t", part)
        first, second = (
            estimate(module_db, f"SELECT FROM t WHERE emd_within({arguments}, {radius})")
            for arguments in (f"sig, '{sig}'", f"'{sig}', sig")
        )
        assert first == second
        ratios.append(first / (share * NOT_NULL))
    assert statistics.mean(abs(ratio - 1) for ratio in ratios) <= 1.25 * error


@pytest.mark.parametrize("part", [0.3, 1])
def test_a_join(module_db, sigs, part):
    pairs = "SELECT a.sig <-> b.sig FROM t a JOIN t b ON b.id = a.id + 3"
    radius, share = radius_and_share(module_db, pairs, part)
    found = estimate(module_db, f"SELECT FROM t a JOIN t b ON emd_within(a.sig, b.sig, {radius})")
    assert found == pytest.approx(share * NOT_NULL**2, rel=0.05 if part == 1 else 0.3)


def test_only_a_narrow_radius_takes_the_index(module_db, sigs):
    for query in (
        f"SELECT id FROM t WHERE emd_within(sig, '{sigs[0]}', {{}})",
        f"SELECT id FROM t WHERE emd_within(sig, (SELECT '{sigs[0]}'::bitsignature), {{}})",
        "SELECT a.id, b.id FROM t a JOIN t b ON emd_within(a.sig, b.sig, {})",
    ):
        assert "t_sig_idx" in plan_of(module_db, query.format(0.001))
        assert "t_sig_idx" not in plan_of(module_db, query.format(1000))


def test_a_column_of_one_value(db):
    same, other = signatures.generate(db, "photo", 2)
    db.execute(
        f"CREATE TABLE t AS SELECT '{same}'::bitsignature AS sig FROM generate_series(1, 5000)"
    )
    db.execute("ANALYZE t")
    for template in "sig, '{}'", "'{}', sig":
        query = f"SELECT FROM t WHERE emd_within({template}, 0)"
        assert estimate(db, query.format(same)) == 5000
        assert estimate(db, query.format(other)) == 1
