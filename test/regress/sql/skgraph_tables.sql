-- The index on every kind of table. compare_scans and compare_all_scans raise an error unless the
-- index is used and gives what a sequential scan gives; they return the number of rows.
CREATE SCHEMA skgraph_tables;
SET search_path = skgraph_tables, public;
\set ECHO none
\i test/tap/lib/helpers.sql
\set ECHO all
CREATE TABLE source AS
SELECT id, sample('photo', CASE WHEN id % 10 > 0 THEN id END) AS sig FROM generate_series(1, 1200) AS id;
SELECT sample('photo', 1) AS q \gset

CREATE TABLE plain (LIKE source);
CREATE INDEX ON plain USING skgraph (sig);
SELECT compare_all_scans('plain', :'q'), skgraph_verify('plain_sig_idx');
INSERT INTO plain SELECT id, NULL FROM generate_series(1, 3) AS id;
SELECT compare_all_scans('plain', :'q'), skgraph_verify('plain_sig_idx');
BEGIN;
TRUNCATE plain;
INSERT INTO plain TABLE source;
COMMIT;
UPDATE plain SET sig = sample('photo', -id) WHERE id % 3 = 0;
DELETE FROM plain WHERE id > 1000;
SELECT compare_all_scans('plain', :'q'), skgraph_verify('plain_sig_idx');
VACUUM FULL plain;
SELECT compare_all_scans('plain', :'q'), skgraph_verify('plain_sig_idx');
DELETE FROM plain;
VACUUM plain;
SELECT compare_all_scans('plain', :'q'), skgraph_verify('plain_sig_idx');

CREATE UNLOGGED TABLE unlogged AS SELECT * FROM source WHERE id <= 400;
CREATE INDEX ON unlogged USING skgraph (sig);
INSERT INTO unlogged SELECT * FROM source WHERE id > 400;
SELECT compare_all_scans('unlogged', :'q'), skgraph_verify('unlogged_sig_idx');
ALTER TABLE unlogged SET LOGGED;
SELECT compare_all_scans('unlogged', :'q'), skgraph_verify('unlogged_sig_idx');

CREATE TEMP TABLE temporary AS SELECT * FROM source WHERE id <= 400;
CREATE INDEX ON temporary USING skgraph (sig);
INSERT INTO temporary SELECT * FROM source WHERE id > 400;
DELETE FROM temporary WHERE id % 2 = 0;
VACUUM temporary;
SELECT compare_all_scans('temporary', :'q'), sum(members) FROM skgraph_clusters('temporary_sig_idx');
CREATE TEMP TABLE fleeting (LIKE source) ON COMMIT DELETE ROWS;
CREATE INDEX ON fleeting USING skgraph (sig);
INSERT INTO fleeting TABLE source;
SELECT compare_all_scans('fleeting', :'q'), skgraph_verify('fleeting_sig_idx');

CREATE TABLE parts (LIKE source) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF parts FOR VALUES FROM (1) TO (500);
CREATE INDEX ON parts USING skgraph (sig);
CREATE TABLE high (dropped integer, sig bitsignature, id integer);
ALTER TABLE high DROP dropped;
ALTER TABLE parts ATTACH PARTITION high DEFAULT;
INSERT INTO parts TABLE source;
SELECT compare_all_scans('parts', :'q');
SELECT relid, skgraph_verify(relid) FROM pg_partition_tree('parts_sig_idx') WHERE isleaf;
SELECT skgraph_verify('parts_sig_idx');

CREATE INDEX partial ON source USING skgraph (sig) WHERE id % 4 = 0;
CREATE VIEW fourths AS SELECT * FROM source WHERE id % 4 = 0;
SELECT compare_all_scans('fourths', :'q'), skgraph_verify('partial');
-- The predicate alone is no reason for an index-only scan, which the index cannot do.
SET enable_seqscan = off;
SET jit = off;
SELECT count(*) FROM fourths;
RESET enable_seqscan;

CREATE INDEX by_color ON source USING skgraph (color_signature(sig));
CREATE VIEW colors AS SELECT id, color_signature(sig) AS sig FROM source;
INSERT INTO source SELECT -id, sample('photo', -id) FROM generate_series(1, 300) AS id;
SELECT compare_all_scans('colors', color_signature('#c0392b')), skgraph_verify('by_color');

-- Parallel workers vacuum the two indexes.
SET min_parallel_index_scan_size = 0;
DELETE FROM source WHERE id < -100;
VACUUM (PARALLEL 2) source;
INSERT INTO source SELECT -id, sample('photo', id) FROM generate_series(101, 300) AS id;
SELECT skgraph_verify('partial'), skgraph_verify('by_color');

CREATE DOMAIN photo_signature AS bitsignature CHECK (signature_scheme(VALUE) = 'photo');
CREATE TABLE typed AS SELECT id, sig::photo_signature FROM source;
CREATE INDEX ON typed USING skgraph (sig);
ANALYZE typed;
SELECT compare_all_scans('typed', :'q'),
       compare_scans('SELECT b.id FROM typed a, typed b WHERE a.id = 1 AND emd_within(a.sig, b.sig, 0)') > 0
       AS joins;

-- The extension in another schema, and no search_path.
BEGIN;
CREATE SCHEMA "else where";
ALTER EXTENSION rbir SET SCHEMA "else where";
SET LOCAL search_path = '';
SET LOCAL enable_seqscan = off;
CREATE INDEX moved ON skgraph_tables.source USING skgraph (sig);
SELECT id FROM skgraph_tables.source WHERE "else where".emd_within(sig, :'q', 0)
ORDER BY "else where".emd(sig, :'q') LIMIT 1;
SELECT pg_stat_get_xact_numscans('skgraph_tables.moved'::regclass) AS scans,
       "else where".skgraph_verify('skgraph_tables.by_color');
ROLLBACK;

SET client_min_messages = warning;
DROP SCHEMA skgraph_tables CASCADE;
