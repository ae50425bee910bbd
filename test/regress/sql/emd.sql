-- The distance of scheme paper, on problems small enough to solve by hand.

-- Takes pairs of a block's number and a set bit of that block. Bit i weighs 10 i.
CREATE FUNCTION pg_temp.paper(VARIADIC pairs integer[]) RETURNS bitsignature RETURN (
    SELECT make_signature(bit_or(B'1'::bit(250) >> 10 * (pairs[i] - 1) + pairs[i + 1] - 1), 'paper')
    FROM generate_series(1, cardinality(pairs), 2) i);

-- Bits 1 and 3 weigh 40, and bit 10 weighs 100.
SELECT * FROM signature_weights(pg_temp.paper(1, 1, 1, 3, 2, 2, 25, 10)) WHERE weight > 0;
SELECT count(*), min(weight), max(weight)
FROM signature_weights(make_signature(repeat('1', 250)::varbit, 'paper'));

-- From black to (0, 182, 0), to (182, 0, 0) and to white, at 255 x sqrt(3).
SELECT facet, from_bin, to_bin, round(distance::numeric, 3) AS distance
FROM ground_distances('paper') WHERE from_bin = 1 AND to_bin IN (1, 2, 16, 25);

-- Bins 1 (0, 0, 0), 2 (0, 182, 0), 16 (182, 0, 0) and 18 (182, 182, 0) are the corners of a square.
SELECT problem, emd(a, b), emd(b, a) = (a <-> b) AS is_symmetric FROM (VALUES
    ('equal', pg_temp.paper(1, 5, 2, 3), pg_temp.paper(1, 5, 2, 3)),
    ('all along one side', pg_temp.paper(1, 5), pg_temp.paper(2, 5)),
    ('a quarter along one side', pg_temp.paper(1, 4), pg_temp.paper(1, 3, 2, 1)),
    ('along two sides, not across', pg_temp.paper(1, 5, 2, 5), pg_temp.paper(16, 5, 18, 5)),
    ('the lighter fits in the heavier', pg_temp.paper(1, 2), pg_temp.paper(1, 3, 25, 10)),
    ('half of the lighter moves', pg_temp.paper(1, 2), pg_temp.paper(1, 1, 2, 10, 25, 10))
) AS problems (problem, a, b);

-- Flows run from the first signature to the second, whichever is lighter.
SELECT * FROM emd_flows(pg_temp.paper(1, 2), pg_temp.paper(1, 1, 2, 10, 25, 10));
SELECT * FROM emd_flows(pg_temp.paper(1, 1, 2, 10, 25, 10), pg_temp.paper(1, 2));

-- It is no metric: both ends fit in the middle one.
SELECT emd(a, b) AS first_leg, emd(b, c) AS second_leg, emd(a, c) AS direct
FROM pg_temp.paper(1, 1) a, pg_temp.paper(1, 1, 2, 1) b, pg_temp.paper(2, 1) c;

SELECT emd(pg_temp.paper(1, 1), NULL) IS NULL AND emd(NULL, pg_temp.paper(1, 1)) IS NULL AS is_strict;
SELECT * FROM ground_distances('');

-- An index can order only by the operator, so emd must turn into it whatever its arguments are.
CREATE TEMP TABLE images (sig bitsignature);
CREATE FUNCTION pg_temp.costly() RETURNS bitsignature
    LANGUAGE plpgsql VOLATILE COST 1000000 AS 'BEGIN RETURN NULL; END';
CREATE FUNCTION pg_temp.sorts_by_operator(query text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
    RETURN plan -> 0 -> 'Plan' ->> 'Sort Key' LIKE '%<->%';
END $$;
SET plan_cache_mode = force_generic_plan;
PREPARE nearest AS SELECT FROM images ORDER BY emd(sig, $1);
SELECT query, pg_temp.sorts_by_operator(query) FROM (VALUES
    ('SELECT FROM images ORDER BY emd(sig, pg_temp.costly())'),
    ('SELECT FROM images ORDER BY emd(sig, (SELECT sig FROM images LIMIT 1))'),
    ('SELECT FROM images ORDER BY emd(coalesce(sig, sig), sig)'),
    ('EXECUTE nearest (NULL)')
) AS queries (query);
