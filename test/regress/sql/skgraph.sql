-- The access method: its options, its plans, and answers that can be worked out by hand.
CREATE SCHEMA skgraph_basics;
SET search_path = skgraph_basics, public;

-- Spot n of scheme copy has its first n bits set, so two spots lie |a - b| / 512 apart.
CREATE FUNCTION spot(n integer) RETURNS bitsignature IMMUTABLE
RETURN make_signature(~(~0::bit(512) >> n), 'copy');
CREATE TABLE ruler (id integer, sig bitsignature) WITH (autovacuum_enabled = off);
INSERT INTO ruler SELECT n, spot(n) FROM generate_series(0, 499) AS n UNION ALL VALUES (-1, NULL::bitsignature);

CREATE INDEX ON ruler USING skgraph (sig) WITH (clustering = 'random');
CREATE INDEX ON ruler USING skgraph (sig) WITH (theta = 0);
CREATE INDEX ON ruler USING skgraph (sig) WITH (k = 0);
CREATE INDEX ON ruler USING skgraph (sig) WITH (lists = 100);
CREATE INDEX ON ruler USING skgraph (id);
CREATE INDEX ON ruler USING skgraph (sig, sig);
CREATE INDEX ON ruler USING skgraph (sig) INCLUDE (id);
CREATE INDEX ON ruler USING skgraph (sig DESC);
CREATE UNIQUE INDEX ON ruler USING skgraph (sig);
SET skgraph.search = 'fast';
SET skgraph.probes = -1;
SET skgraph.recall = 1.5;
SET skgraph.lists = 1;
SHOW skgraph.search;

CREATE INDEX ON ruler USING skgraph (sig);
ANALYZE ruler;
CLUSTER ruler USING ruler_sig_idx;
SELECT property, pg_index_column_has_property('ruler_sig_idx', 1, property) AS of_column,
       pg_index_has_property('ruler_sig_idx', property) AS of_index
FROM unnest('{distance_orderable,orderable,returnable,index_scan,bitmap_scan,backward_scan}'::text[]) AS property;

-- Plans, with signatures shortened.
CREATE FUNCTION plan(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    line text;
BEGIN
    FOR line IN EXECUTE 'EXPLAIN (COSTS OFF) ' || query LOOP
        CONTINUE WHEN line ~ 'Disabled: ';
        RETURN NEXT regexp_replace(line, '''copy:[0-9a-f]+''::bitsignature', 'q', 'g');
    END LOOP;
END $$;
SET jit = off;
SET enable_seqscan = off;
SET enable_bitmapscan = off;
SELECT plan('SELECT id FROM ruler ORDER BY emd(spot(100), sig) LIMIT 3');
SELECT plan('SELECT id FROM ruler WHERE emd_within(spot(100), sig, 0.25) ORDER BY sig <-> spot(7)');
SELECT plan('SELECT a.id FROM ruler a JOIN ruler b ON emd_within(a.sig, b.sig, 0) WHERE a.id = 1');
-- The index cannot serve these.
SELECT plan('SELECT id FROM ruler ORDER BY sig <-> spot(100) DESC');
SELECT plan('SELECT id FROM ruler ORDER BY sig <-> spot(100) NULLS FIRST');
SELECT plan('SELECT id FROM ruler WHERE emd_within(sig, spot(100), id)');
SELECT plan('SELECT id FROM ruler WHERE emd_within(sig, spot(100), random())');
SELECT plan('SELECT id FROM ruler WHERE NOT emd_within(sig, spot(100), 0.25)');
SELECT plan('SELECT count(*) FROM ruler');

SELECT id, 512 * distance AS steps
FROM (SELECT id, sig <-> spot(100) AS distance FROM ruler ORDER BY 2 FETCH FIRST 4 ROWS WITH TIES) AS nearest
ORDER BY distance, id;
-- Neither OFFSET, a filter nor the end of the table is out of reach, and NULL comes last.
SELECT id FROM ruler WHERE id % 200 = 0 ORDER BY sig <-> spot(0);
SELECT id FROM ruler ORDER BY sig <-> spot(0) OFFSET 498;
SELECT count(*) FROM (SELECT FROM ruler ORDER BY sig <-> (SELECT NULL::bitsignature)) AS unordered;
-- The radius is included.
SELECT id FROM ruler WHERE emd_within(sig, spot(100), 2 / 512.0) ORDER BY sig <-> spot(0);
SELECT count(*) FROM ruler a JOIN ruler b ON emd_within(a.sig, b.sig, 1 / 512.0) AND a.id < b.id;

-- Dead rows use up no LIMIT, and a rollback brings them back.
BEGIN;
DELETE FROM ruler WHERE id BETWEEN 0 AND 400;
SELECT id FROM ruler ORDER BY sig <-> spot(0) LIMIT 2;
ROLLBACK;

-- Rescans, some of them with NULL.
SELECT n, ARRAY(SELECT id FROM ruler WHERE emd_within(sig, spot(n), radius / 512) ORDER BY sig <-> spot(0))
FROM (VALUES (10, 1.0), (NULL, 1), (20, NULL), (30, -1), (499, 2)) AS queries (n, radius);
SELECT n, (SELECT id FROM ruler WHERE id % 100 = 0 ORDER BY sig <-> spot(n) LIMIT 1)
FROM unnest('{10,160,512}'::integer[]) AS n;

SET plan_cache_mode = force_generic_plan;
PREPARE near (bitsignature, float8) AS
    SELECT id FROM ruler WHERE emd_within(sig, $1, $2) ORDER BY emd(sig, $1) LIMIT 2;
SELECT plan('EXECUTE near (spot(0), 1)');
EXECUTE near (spot(0), 1);
EXECUTE near (spot(512), 13 / 512.0);
EXECUTE near (NULL, 1);

BEGIN;
DECLARE nearest SCROLL CURSOR WITH HOLD FOR SELECT id FROM ruler ORDER BY sig <-> spot(0);
MOVE 300 IN nearest;
FETCH BACKWARD 2 FROM nearest;
COMMIT;
FETCH LAST FROM nearest;
CLOSE nearest;

-- Three scans, which return 3 + 1 + 1 rows.
SELECT pg_stat_force_next_flush();
SELECT idx_scan AS scans, idx_tup_read AS rows FROM pg_stat_user_indexes WHERE relname = 'ruler' \gset
SELECT count(*) FROM (SELECT FROM ruler ORDER BY sig <-> spot(0) LIMIT 3) AS nearest;
SELECT (SELECT id FROM ruler WHERE emd_within(sig, spot(n), 0)) FROM generate_series(1, 2) AS n;
SELECT pg_stat_force_next_flush();
SELECT idx_scan - :scans AS scans, idx_tup_read - :rows AS rows
FROM pg_stat_user_indexes WHERE relname = 'ruler';

-- Algorithm 1 with theta = 10 steps. Spot 0 founds a cluster of radius 10, and 10 joins it. 35 is
-- 25 beyond it and founds one of radius 30, which 12 and 60 join. 200 is 135 beyond that.
CREATE TABLE few (id integer, sig bitsignature);
INSERT INTO few SELECT n, spot(n) FROM unnest('{0,10,35,12,60,200}'::integer[]) AS n;
CREATE INDEX ON few USING skgraph (sig) WITH (clustering = 'paper', theta = 0.01953125, k = 4);
SELECT cluster, scheme, bit_count(center::varbit) AS center, 512 * radius AS radius, members
FROM skgraph_clusters('few_sig_idx');
SELECT from_cluster, to_cluster, 512 * distance AS steps FROM skgraph_edges('few_sig_idx');
-- Algorithm 2 returns the clusters whose centers lie within 40 of the nearest center.
SET skgraph.search = 'paper';
SELECT ARRAY(SELECT id FROM few ORDER BY sig <-> spot(n)) FROM unnest('{0,120}'::integer[]) AS n;
-- emd_within is exact in every mode.
SELECT id FROM few WHERE emd_within(sig, spot(120), 60 / 512.0) ORDER BY sig <-> spot(120);
-- New options count from the next REINDEX.
ALTER INDEX few_sig_idx SET (k = 20);
SELECT count(*) FROM skgraph_edges('few_sig_idx');
REINDEX INDEX few_sig_idx;
SELECT count(*) FROM skgraph_edges('few_sig_idx');
RESET skgraph.search;

-- Schemes may share an index. Comparing across them is the same error as without it.
INSERT INTO few VALUES (1000, color_signature('#ff0000'));
SELECT scheme, sum(members) FROM skgraph_clusters('few_sig_idx') GROUP BY 1 ORDER BY 1;
SELECT id FROM few ORDER BY sig <-> spot(0) LIMIT 1;
SELECT id FROM few WHERE emd_within(sig, spot(0), 0);
SELECT id FROM few WHERE id < 1000 ORDER BY sig <-> spot(0) LIMIT 2;
SELECT id FROM few WHERE id < 1000 AND emd_within(sig, spot(0), 0);
SELECT id FROM few WHERE signature_scheme(sig) = 'color' ORDER BY sig <-> color_signature('#0000ff');
DELETE FROM few WHERE id = 1000;
SELECT id FROM few ORDER BY sig <-> spot(0) LIMIT 1;

SELECT bool_and(amvalidate(oid)) FROM pg_opclass WHERE opcmethod = (SELECT oid FROM pg_am WHERE amname = 'skgraph');
CREATE OPERATOR CLASS wrong_ops FOR TYPE bitsignature USING skgraph AS OPERATOR 1 =;
SELECT amvalidate(oid) FROM pg_opclass WHERE opcname = 'wrong_ops';

SET client_min_messages = warning;
DROP SCHEMA skgraph_basics CASCADE;
