"""Filter columns: the index answers as a sequential scan does, and reads little besides."""

import psycopg
import pytest

import signatures
from plans import buffers_of, by_index, by_sequential_scan, plan_of, settings

ROWS = 3000

# Each column's type, its value in the row of an id, and conditions on it.
COLUMNS = {
    "small": ("int2", "id % 7 - 3", ["= -1", "< 0::int8", "= ANY ('{3,NULL,-3,99}'::int4[])"]),
    "big": (
        "int8",
        "(ARRAY[9223372036854775807, 9223372036854775806, -9223372036854775808, 0])[id % 5]",
        ["> 9223372036854775806", "< 9223372036854775807", "<= -9223372036854775808", "IS NULL"],
    ),
    "name": ("varchar", "'n' || id % 40", ["= 'n7'", "IN ('n1', 'n39', 'x')", "= (SELECT NULL)"]),
    "owner": ("uuid", "md5((id / 100)::text)::uuid", ["= md5('3')::uuid", "= ANY ('{}')"]),
    "flag": ("bool", "nullif(id % 3, 2) = 1", ["", "= false", "= (SELECT true)", "IS NOT NULL"]),
    "mood": ("mood", "(enum_range(NULL::mood))[id % 4]", ["= 'calm'", "IN ('glad', 'sad')"]),
    "score": (
        "float4",
        "('{NaN,-0,0,0.1,-1.5,Infinity,-Infinity}'::float4[])[id % 8]",
        ["= 0", "> 0.1::float8", "< 'NaN'", "> 'Infinity'", "< ANY ('{-1,0}'::float8[])"],
    ),
    "price": (
        "numeric",
        "CASE WHEN id % 50 = 0 THEN 'NaN' ELSE 1 + id % 10 * 1e-30 END",
        ["> 1", "< 1.000000000000000000000000000003", "= 'NaN'", "< 1e400"],
    ),
    "day": (
        "date",
        "CASE WHEN id % 50 = 0 THEN 'infinity' ELSE date '2024-03-01' + (id % 60)::int END",
        ["< '2024-03-05'", ">= timestamp '2024-04-02 01:00'", "= timestamptz '2024-04-09'"],
    ),
    # Around the night in which Berlin's clocks skip an hour.
    "clock": (
        "timestamp",
        "timestamp '2024-03-31' + id * interval '5 s'",
        ["> timestamptz '2024-03-31 01:10Z'", "<= timestamptz '2024-03-31 01:10Z'", "< 'infinity'"],
    ),
    "moment": (
        "timestamptz",
        "timestamptz '2024-03-30 23:00Z' + (id - 1500) * interval '1 min'",
        [">= date '2024-03-31'", "< timestamp '2024-03-31 02:30'", "< date '5000000-01-01'"],
    ),
}
INDEXES = [
    "small, big, sig, name, owner",
    "sig, flag, mood, score",
    "price, day, clock, moment, sig",
]


@pytest.fixture(scope="module", params=[("photo", "built"), ("copy", "grown")], ids="-".join)
def query(request, module_db):
    """Fills table t, with NULLs and equal signatures, and gives one of its signatures."""
    scheme, how = request.param
    db = module_db
    db.execute("DROP TABLE IF EXISTS source, t; DROP TYPE IF EXISTS mood")
    db.execute("CREATE TYPE mood AS ENUM ('sad', 'calm', 'glad'); SET timezone = 'Europe/Berlin'")
    sigs = signatures.create_table(db, "source", scheme, ROWS)
    columns = ", ".join(f"{name} {kind}" for name, (kind, _, _) in COLUMNS.items())
    fill = f"""INSERT INTO t SELECT id,
               CASE WHEN id % 5 = 0 THEN '{sigs[0]}' WHEN id % 31 > 0 THEN sig END,
               {", ".join(value for _, value, _ in COLUMNS.values())} FROM source"""
    indexes = ";".join(f"CREATE INDEX ON t USING skgraph ({index})" for index in INDEXES)
    db.execute(f"CREATE TABLE t (id int, sig bitsignature, {columns})")
    db.execute(f"{fill}; {indexes}" if how == "built" else f"{indexes}; {fill}")
    db.execute("DELETE FROM t WHERE id % 11 = 0")
    db.execute("VACUUM ANALYZE t")
    return f"'{sigs[1]}'"


def by_condition(db, statement, column):
    """Through the index that has this column, with the others gone."""
    with db.transaction(force_rollback=True):
        others = "SELECT indexname FROM pg_indexes WHERE tablename = 't' AND indexname !~ %s"
        for (index,) in db.execute(others, [f"_{column}_"]).fetchall():
            db.execute(f"DROP INDEX {index}")
        db.execute(
            "SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off; SET LOCAL jit = off"
        )
        conditions = [line for line in plan_of(db, statement).splitlines() if "Index Cond" in line]
        assert column in conditions[0], statement
        return db.execute(statement, prepare=False).fetchall()


@pytest.mark.parametrize("column", COLUMNS)
def test_conditions(module_db, query, column):
    for condition in COLUMNS[column][2]:
        where = f"FROM t WHERE {column} {condition}"
        for statement in (
            f"SELECT sig <-> {query} {where} ORDER BY 1 LIMIT 15",
            f"SELECT sig <-> {query} {where} ORDER BY 1",
            f"SELECT count(*), sum(id) {where} AND emd_within(sig, {query}, 0.39)",
        ):
            expected = by_sequential_scan(module_db, statement)
            assert by_condition(module_db, statement, column) == expected, statement


@pytest.mark.parametrize(
    "where",
    ["small = 1 AND name = 'n4'", "small > 0 AND small < 3", "small = 1 AND sig IS NULL"],
)
def test_several_conditions(module_db, query, where):
    for statement in (
        f"SELECT sig <-> {query} FROM t WHERE {where} ORDER BY 1",
        f"SELECT count(*), sum(id) FROM t WHERE {where}",
    ):
        assert by_condition(module_db, statement, "small") == by_sequential_scan(
            module_db, statement
        )


def test_verifies(module_db, query):
    checks = "SELECT skgraph_verify(indexrelid) FROM pg_index WHERE indrelid = 't'::regclass"
    assert module_db.execute(checks).fetchall() == [(True,)] * len(INDEXES)


@pytest.fixture(params=["built", "grown"])
def tenants(request, db):
    """Tenant 0 has half the rows, and a hundred others have 60 each."""
    sigs = signatures.create_table(db, "source", "photo", 12_000)
    index = "CREATE INDEX t_sig_idx ON t USING skgraph (tenant, sig)"
    fill = "INSERT INTO t SELECT id, id % 2 * (id % 200), sig FROM source"
    db.execute("CREATE TABLE t (id int, tenant int, sig bitsignature)")
    db.execute(f"{fill}; {index}" if request.param == "built" else f"{index}; {fill}")
    db.execute("ANALYZE t")
    return f"SELECT sig <-> '{sigs[0]}' FROM t {{}} ORDER BY 1 LIMIT 10"


def test_a_small_tenant_reads_its_own_rows(db, tenants):
    unfiltered = buffers_of(db, tenants.format(""))
    assert unfiltered > 100
    # The meta, range and directory pages, two or three clusters, and at most 60 slots.
    for tenant, most in (0, unfiltered), (77, 25 + 60), (78, 25), (1000, 25):
        search = tenants.format(f"WHERE tenant = (SELECT {tenant})")
        assert by_index(db, search) == by_sequential_scan(db, search)
        assert buffers_of(db, search) <= most

    db.execute("""CREATE ROLE regress_tenant; GRANT SELECT ON t TO regress_tenant;
                  ALTER TABLE t ENABLE ROW LEVEL SECURITY;
                  CREATE POLICY own ON t USING (tenant = current_setting('app.tenant')::int)""")
    try:
        with settings(db, role="regress_tenant", app__tenant=77):
            assert "Index Cond: (tenant = " in plan_of(db, tenants.format(""))
            found = db.execute(tenants.format("")).fetchall()
    finally:
        db.execute("DROP OWNED BY regress_tenant; DROP ROLE regress_tenant")
    assert found == by_sequential_scan(db, tenants.format("WHERE tenant = 77"))


def test_a_tenant_reads_only_its_own_nulls(db):
    db.execute("""CREATE TABLE t (tenant int, sig bitsignature);
                  CREATE INDEX t_sig_idx ON t USING skgraph (tenant, sig);
                  INSERT INTO t SELECT id % 2 * (id % 200) FROM generate_series(1, 20000) AS id;
                  SET enable_seqscan = off""")
    assert db.execute("SELECT skgraph_verify('t_sig_idx')").fetchone() == (True,)
    counts = "SELECT count(*) FROM t WHERE tenant = {}"
    assert [db.execute(counts.format(n)).fetchone() for n in (0, 77)] == [(10_000,), (100,)]
    assert buffers_of(db, counts.format(77)) < 20


def test_equal_text_follows_the_collation(db):
    (sig,) = signatures.generate(db, "copy", 1)
    try:
        db.execute("""CREATE COLLATION caseless
                      (provider = icu, locale = 'und-u-ks-level2', deterministic = false)""")
    except psycopg.errors.FeatureNotSupported:
        pytest.skip("the server has no ICU")
    db.execute(f"""CREATE TABLE t (name text COLLATE caseless, sig bitsignature);
                   INSERT INTO t SELECT unnest('{{Ann,ANN,Bob}}'::text[]), '{sig}';
                   CREATE INDEX ON t USING skgraph (name, sig)""")
    found = by_index(
        db, f"SELECT name FROM t WHERE name = 'ann' ORDER BY sig <-> '{sig}'", enable_sort="off"
    )
    assert found == [("Ann",), ("ANN",)]


def test_too_many_columns(db):
    db.execute("CREATE TABLE t (n int, sig bitsignature)")
    db.execute(f"CREATE INDEX ON t USING skgraph ({'n, ' * 8} sig)")
    with pytest.raises(psycopg.errors.TooManyColumns, match="at most 8 filter columns"):
        db.execute(f"CREATE INDEX ON t USING skgraph ({'n, ' * 9} sig)")


def test_implied_conditions_decide_between_indexes(db):
    sigs = signatures.create_table(db, "source", "photo", 3000)
    db.execute("""CREATE TABLE t AS SELECT id, id % 20 = 0 AS flag, id % 40 AS n, sig FROM source;
                  CREATE INDEX plain ON t USING skgraph (sig);
                  CREATE INDEX wide ON t USING skgraph (sig, flag, n); ANALYZE t""")
    distance = f"sig <-> '{sigs[0]}'"
    for where, condition in ("flag", "(flag = true)"), ("n IN (1, 2)", "(n = ANY"):
        search = f"SELECT {distance} FROM t WHERE {where} AND {distance} < 0.9 ORDER BY 1 LIMIT 5"
        with settings(db, enable_sort="off"):
            plan = plan_of(db, search)
        (conditions,) = (line for line in plan.splitlines() if "Index Cond" in line)
        assert "Index Scan using wide" in plan
        assert condition in conditions
        assert " <~ " in conditions
        assert by_index(db, search, enable_sort="off") == by_sequential_scan(db, search)
