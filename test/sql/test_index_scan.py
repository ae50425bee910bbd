"""Whatever the query, the index returns what a sequential scan and a sort return."""

import psycopg
import pytest

import signatures
from plans import buffers_of, by_index, by_sequential_scan, plan_of

ROWS = 5000

ORDERED = [
    "SELECT sig <-> {q} FROM t ORDER BY sig <-> {q} LIMIT 10",
    "SELECT emd(sig, {q}) FROM t ORDER BY emd(sig, {q}) LIMIT 10",
    "SELECT emd({q}, sig) FROM t ORDER BY 1 LIMIT 100",
    "SELECT sig <-> {q} FROM t WHERE id % 50 = 1 ORDER BY 1 LIMIT 20",
    "SELECT sig <-> {q} FROM t ORDER BY 1 OFFSET 900 LIMIT 10",
    "SELECT sig <-> {q} FROM t ORDER BY 1",
    "SELECT sig <-> (SELECT NULL::bitsignature) FROM t ORDER BY 1",
    "SELECT sig <-> {q}, sig <-> {p} FROM t ORDER BY 1, 2 LIMIT 300",
    "SELECT sig <-> {q} FROM t WHERE emd_within(sig, {q}, {r}) ORDER BY 1",
    "SELECT sig <-> {q} FROM t WHERE emd_within({p}, sig, {r}) ORDER BY 1 LIMIT 30",
    "SELECT emd(sig, {q}) FROM t WHERE emd(sig, {q}) <= {r} ORDER BY emd(sig, {q}) LIMIT 500",
    "SELECT sig <-> {q} FROM t WHERE (SELECT {r}::float8) > {q} <-> sig ORDER BY 1",
    "SELECT sig <-> {q} FROM t WHERE sig <-> {q} > {r} ORDER BY 1 LIMIT 10",
    "SELECT sig <-> {q} FROM t WHERE sig <-> {p} < {r} ORDER BY 1",
    "SELECT sig <-> {q} FROM t WHERE sig <-> {q} < id / 1e4::float8 ORDER BY 1",
    "SELECT sig <-> {q} FROM t WHERE sig IS NOT NULL ORDER BY 1",
    """SELECT o.id, near.distance FROM (SELECT * FROM t WHERE id < 40 ORDER BY id) o,
       LATERAL (SELECT sig <-> o.sig AS distance FROM t ORDER BY 1 LIMIT 12) near""",
]
UNORDERED = [
    "SELECT id FROM t WHERE emd_within(sig, {q}, {r})",
    "SELECT id FROM t WHERE emd_within(sig, {q}, 0)",
    "SELECT id FROM t WHERE emd_within(sig, {q}, -1)",
    "SELECT id FROM t WHERE emd_within(sig, {q}, 'NaN')",
    "SELECT id FROM t WHERE emd_within(sig, {q}, 'Infinity')",
    "SELECT id FROM t WHERE emd_within(sig, {q}, (SELECT NULL::float8))",
    "SELECT id FROM t WHERE emd_within(sig, {q}, {r}) AND emd_within(sig, {p}, 2 * {r})",
    "SELECT id FROM t WHERE emd_within(sig, {q}, {r}) OR emd_within(sig, {p}, {r})",
    "SELECT a.id, b.id FROM t a JOIN t b ON emd_within(a.sig, b.sig, {r}) WHERE a.id < 20",
]
INDEX = "CREATE INDEX ON t USING skgraph (sig)"
CASES = [(scheme, how) for scheme in signatures.SCHEMES for how in ("built", "grown")]


@pytest.fixture(scope="module", params=[*CASES, ("paper", "paper")], ids="-".join)
def arguments(request, module_db):
    """Fills table t, with NULLs and dead rows, and gives two of its signatures and a radius."""
    scheme, how = request.param
    db = module_db
    db.execute("DROP TABLE IF EXISTS source, t")
    signatures.create_table(db, "source", scheme, ROWS)
    db.execute("CREATE TABLE t (id int, sig bitsignature) WITH (autovacuum_enabled = off)")
    if how == "grown":
        db.execute(INDEX)
    db.execute("INSERT INTO t SELECT id, CASE WHEN id % 7 <> 3 THEN sig END FROM source")
    if how != "grown":
        db.execute(INDEX + (" WITH (clustering = 'paper')" if how == "paper" else ""))
    db.execute("DELETE FROM t WHERE id % 11 = 0")
    db.execute("VACUUM ANALYZE t")
    db.execute("DELETE FROM t WHERE id % 13 = 0")
    q, p = (f"'{s}'::bitsignature" for (s,) in db.execute("SELECT sig FROM t WHERE id IN (1, 2)"))
    [(radius,)] = by_sequential_scan(db, f"SELECT sig <-> {q} FROM t ORDER BY 1 OFFSET 99 LIMIT 1")
    return {"q": q, "p": p, "r": repr(radius)}


@pytest.mark.parametrize("query", ORDERED[:2])
def test_planner_picks_the_index(module_db, arguments, query):
    assert "Index Scan using t_sig_idx" in plan_of(module_db, query.format(**arguments))


@pytest.mark.parametrize("work_mem", ["4MB", "64kB"])
def test_ordered_scans(module_db, arguments, work_mem):
    for template in ORDERED:
        query = template.format(**arguments)
        found = by_index(module_db, query, work_mem=work_mem, enable_bitmapscan="off")
        assert found == by_sequential_scan(module_db, query), template


@pytest.mark.parametrize("kind", ["indexscan", "bitmapscan"])
def test_range_scans(module_db, arguments, kind):
    for template in UNORDERED:
        if " OR " in template and kind == "indexscan":
            continue
        query = template.format(**arguments)
        other = "bitmapscan" if kind == "indexscan" else "indexscan"
        found = by_index(module_db, query, **{f"enable_{other}": "off"})
        assert sorted(found) == sorted(by_sequential_scan(module_db, query)), template


def test_a_bound_on_the_distance_ends_the_scan(module_db, arguments):
    template = "SELECT id FROM t WHERE {} ORDER BY emd(sig, {{q}}) LIMIT 500"
    bounded, within = (
        buffers_of(
            module_db,
            "SET enable_seqscan = off; SET enable_sort = off",
            template.format(condition).format(**arguments),
        )
        for condition in ("emd(sig, {q}) <= 0", "emd_within(sig, {q}, 0)")
    )
    module_db.execute("RESET enable_seqscan; RESET enable_sort")
    assert bounded == within > 0


def test_work_rises_gently_with_the_limit_whatever_ran_before(module_db, arguments):
    def work(limit):
        query = "SELECT id FROM t ORDER BY sig <-> {q} LIMIT {n}".format(n=limit, **arguments)
        return buffers_of(module_db, query)

    # The first includes the planner's look at a new index.
    _, ten, twelve, _, _, again = map(work, (10, 10, 12, 100, 100, 12))
    assert ten <= twelve == again <= 1.5 * ten


def test_every_row_comes_once(module_db, arguments):
    found = by_index(module_db, "SELECT id FROM t ORDER BY sig <-> {q}".format(**arguments))
    assert sorted(found) == module_db.execute("SELECT id FROM t ORDER BY id").fetchall()


def test_verifies(module_db, arguments):
    assert module_db.execute("SELECT skgraph_verify('t_sig_idx')").fetchone() == (True,)


@pytest.fixture
def mixed(db):
    """Table t with rows of two schemes, where each photo is there twice, and NULLs."""
    photos, copies = (signatures.generate(db, scheme, 40) for scheme in ("photo", "copy"))
    db.execute(
        "CREATE TABLE t AS SELECT * FROM unnest(%s::bitsignature[]) sig",
        [[*photos, *copies, *photos, None, None]],
    )
    db.execute(INDEX)
    keys = {"q": f"'{photos[0]}'", "p": f"'{photos[1]}'", "copy": f"'{copies[0]}'", "none": "NULL"}
    return {name: f"sig <-> (SELECT {key}::bitsignature)" for name, key in keys.items()}


@pytest.mark.parametrize(
    ("keys", "passing"),
    [
        ("q p", "photo"),
        ("q none p", "photo"),
        ("none q", "photo"),
        ("none copy none", "copy"),
        ("q copy", "neither"),
    ],
)
def test_several_distances_are_taken_only_of_rows_that_pass(db, mixed, keys, passing):
    distances = [mixed[key] for key in keys.split()]
    query = f"SELECT {', '.join(distances)} FROM t {{}} ORDER BY "
    query += ", ".join(str(column + 1) for column in range(len(distances)))
    filtered = query.format(f"WHERE sig IS NULL OR signature_scheme(sig) = '{passing}'")
    assert by_index(db, filtered, enable_sort="off") == by_sequential_scan(db, filtered)
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="cannot compare"):
        by_index(db, query.format(""), enable_sort="off")
