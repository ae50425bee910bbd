"""With the default settings, searches of a large table take the index and are not compiled."""

import pytest
from psycopg import sql

import pictures
import signatures
from plans import settings

ROWS = 200_000
JIT_ABOVE_COST = 100_000
IMAGE = pictures.png(pictures.photo(1, (64, 64)))

UPLOAD = """
    SELECT id FROM (
        SELECT id, data FROM images
        WHERE id IN (SELECT id FROM copy_variants($1) variant
                     JOIN images ON emd_within(copy_sig, variant, {radius}))
        OFFSET 0) proposed
    WHERE image_correlation(data, $1) >= 0.7"""
SEARCHES = [
    UPLOAD.format(radius="0.38"),
    UPLOAD.format(radius="(SELECT 0.38::float8)"),
    """SELECT id FROM images WHERE emd_within(copy_sig, extract_signature($1, 'copy'), 0.38)
       AND image_correlation(data, $1) >= 0.7""",
    "SELECT id FROM images ORDER BY emd(copy_sig, extract_signature($1, 'copy')) LIMIT 10",
]


def explain(db, query):
    return db.execute(f"EXPLAIN (FORMAT json) {query}").fetchone()[0][0]["Plan"]


@pytest.fixture(scope="module", params=["analyzed", "fresh"])
def images(request, module_db):
    """Unrelated signatures, which differ in half their bits as those of unrelated photos do."""
    db = module_db
    db.prepare_threshold = None
    if not db.execute("SELECT to_regclass('images')").fetchone()[0]:
        db.execute(
            f"""CREATE UNLOGGED TABLE images WITH (autovacuum_enabled = off) AS
                SELECT id, NULL::bytea AS data,
                       ('copy:' || encode(sha512(int4send(id)), 'hex'))::bitsignature AS copy_sig
                FROM generate_series(1, {ROWS}) id;
                ALTER TABLE images ADD PRIMARY KEY (id);
                CREATE INDEX ON images USING skgraph (copy_sig)"""
        )
    if request.param == "analyzed":
        db.execute("ANALYZE images")
    else:
        db.execute("DELETE FROM pg_statistic WHERE starelid = 'images'::regclass")
    return db


@pytest.mark.parametrize("plan_kind", ["custom", "generic"])
@pytest.mark.parametrize("query", SEARCHES, ids=["upload", "any radius", "one signature", "top 10"])
def test_searches_stay_far_below_jit(images, query, plan_kind):
    images.execute(f"SET plan_cache_mode = force_{plan_kind}_plan; DEALLOCATE ALL")
    images.execute(f"PREPARE search (bytea) AS {query}")
    plan = explain(images, f"EXECUTE search({sql.quote(IMAGE)})")
    assert "images_copy_sig_idx" in str(plan)
    assert plan["Total Cost"] < JIT_ABOVE_COST / 3


def test_small_radii_expect_next_to_no_rows(images):
    """Of 512 fair bits, 194 or fewer differ once in 40 million pairs."""
    for sig in signatures.generate(images, "copy", 10):
        query = f"SELECT FROM images WHERE emd_within(copy_sig, '{sig}', 0.38)"
        assert explain(images, query)["Plan Rows"] <= 10


@pytest.mark.parametrize(
    "call",
    [
        "plain <-> '{sig}'",
        "emd(declared, (SELECT NULL::bitsignature))",
        "plain <-> (SELECT NULL::bitsignature)",
        "emd_within((SELECT NULL::bitsignature), plain, 1)",
    ],
)
def test_the_solver_costs_more(db, call):
    costs = {}
    for scheme in signatures.SCHEMES:
        sig = signatures.create_table(db, scheme, scheme, 100)[0]
        db.execute(
            f"""CREATE TABLE t_{scheme} AS
                SELECT sig AS plain, sig::bitsignature({scheme}) AS declared FROM {scheme};
                ANALYZE t_{scheme}"""
        )
        with_call, without = (
            explain(db, f"SELECT {column} FROM t_{scheme}")["Total Cost"]
            for column in (call.format(sig=sig), "1")
        )
        costs[scheme] = with_call - without
    assert costs["color"] > 5 * costs["paper"] > 25 * max(costs["photo"], costs["copy"])


def test_a_wide_color_search_takes_the_index(db):
    """A sequential scan would run the solver for every row."""
    sig = signatures.create_table(db, "t", "color", 3000)[0]
    db.execute("CREATE INDEX ON t USING skgraph (sig); ANALYZE t")
    sixth = f"SELECT sig <-> '{sig}' FROM t ORDER BY 1 OFFSET 500 LIMIT 1"
    (radius,) = db.execute(sixth).fetchone()
    query = f"SELECT id FROM t WHERE emd_within(sig, '{sig}', {radius})"
    assert "t_sig_idx" in str(explain(db, query))


def test_many_nearest_colors_take_the_index(db):
    """It runs the solver about five times for a hit, and a sequential scan once for every row."""
    sig = signatures.create_table(db, "t", "color", 3000)[0]
    db.execute("CREATE INDEX ON t USING skgraph (sig); ANALYZE t")
    query = f"SELECT id FROM t ORDER BY sig <-> '{sig}' LIMIT "
    assert "t_sig_idx" in str(explain(db, f"{query} 300"))
    assert "t_sig_idx" not in str(explain(db, f"{query} 1500"))


def test_a_limit_for_which_the_index_would_sort_all_rows(images):
    query = "SELECT id FROM images ORDER BY copy_sig <-> (SELECT NULL::bitsignature) LIMIT 2000"
    assert "images_copy_sig_idx" in str(explain(images, query))
    with settings(images, work_mem="64kB"):
        assert "images_copy_sig_idx" not in str(explain(images, query))
