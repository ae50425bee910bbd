-- Looking inside an index is for its table's owner and for members of pg_stat_scan_tables.
CREATE SCHEMA skgraph_privileges;
SET search_path = skgraph_privileges, public;
CREATE ROLE regress_rbir_owner;
CREATE ROLE regress_rbir_reader;
CREATE ROLE regress_rbir_monitor IN ROLE pg_monitor;
GRANT ALL ON SCHEMA skgraph_privileges TO regress_rbir_owner, regress_rbir_reader,
    regress_rbir_monitor;

CREATE FUNCTION inspect(index regclass) RETURNS TABLE (function text, outcome text)
LANGUAGE plpgsql AS $$
BEGIN
    FOREACH function IN ARRAY '{skgraph_clusters,skgraph_edges,skgraph_verify}'::text[] LOOP
        BEGIN
            EXECUTE format('SELECT count(*) FROM %s($1)', function) USING index;
            outcome := 'allowed';
        EXCEPTION WHEN OTHERS THEN
            outcome := SQLSTATE || ' ' || SQLERRM;
        END;
        RETURN NEXT;
    END LOOP;
END $$;

SET ROLE regress_rbir_owner;
CREATE TABLE photos (id integer PRIMARY KEY, is_public boolean, sig bitsignature);
INSERT INTO photos VALUES
    (1, false, color_signature('#ff0000')),
    (2, true, color_signature('#ff8000')),
    (3, true, color_signature('#0000ff'));
CREATE INDEX ON photos USING skgraph (sig);
SELECT * FROM inspect('photos_sig_idx');
SELECT * FROM inspect('photos_pkey');
SELECT * FROM inspect('photos');
SELECT * FROM inspect(1);

-- Centers outlive their rows, so no right on the table is enough.
GRANT ALL ON photos TO regress_rbir_reader;
SET ROLE regress_rbir_reader;
SELECT * FROM inspect('photos_sig_idx');

-- A monitor sees centers only if it may also read every row.
SET ROLE regress_rbir_monitor;
SELECT * FROM inspect('photos_sig_idx');
SELECT members, center IS NOT NULL AS shows_center FROM skgraph_clusters('photos_sig_idx');
SET ROLE regress_rbir_owner;
GRANT SELECT ON photos TO regress_rbir_monitor;
SET ROLE regress_rbir_monitor;
SELECT members, center IS NOT NULL AS shows_center FROM skgraph_clusters('photos_sig_idx');

SET ROLE regress_rbir_owner;
ALTER TABLE photos ENABLE ROW LEVEL SECURITY;
CREATE POLICY only_public ON photos USING (is_public);
SELECT members, center IS NOT NULL AS shows_center FROM skgraph_clusters('photos_sig_idx');
SET ROLE regress_rbir_monitor;
SET row_security = off;
SELECT members, center IS NOT NULL AS shows_center FROM skgraph_clusters('photos_sig_idx');
RESET row_security;

-- Searches skip the hidden row, and one of another scheme does not show in an error.
SET ROLE regress_rbir_owner;
INSERT INTO photos VALUES (4, false, make_signature(1::bit(250), 'paper'));
SET ROLE regress_rbir_reader;
BEGIN;
SET LOCAL enable_seqscan = off;
SET LOCAL jit = off;
SELECT id FROM photos ORDER BY sig <-> color_signature('#ff0000');
SELECT pg_stat_get_xact_numscans('photos_sig_idx'::regclass) AS scans;
SELECT id FROM photos WHERE emd_within(sig, color_signature('#ff0000'), 0);
COMMIT;

SET ROLE regress_rbir_owner;
ALTER TABLE photos FORCE ROW LEVEL SECURITY;
SELECT count(center) AS centers FROM skgraph_clusters('photos_sig_idx');

-- skgraph_verify runs an index's expressions as the table's owner, and undoes their settings.
CREATE FUNCTION announce() RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RAISE NOTICE 'runs as %', current_user;
    RETURN set_config('application_name', 'changed', false) IS NOT NULL;
END $$;
CREATE TABLE empty (sig bitsignature);
CREATE INDEX ON empty USING skgraph (sig) WHERE announce();
RESET ROLE;
SET application_name = 'unchanged';
SELECT skgraph_verify('empty_sig_idx');
SHOW application_name;

-- The caller's search_path does not decide which functions those expressions call.
SET ROLE regress_rbir_owner;
CREATE FUNCTION sign(color text) RETURNS bitsignature LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN public.color_signature(lower(color));
END $$;
CREATE TABLE swatches AS SELECT '#FF0000' AS color;
CREATE INDEX swatches_idx ON swatches USING skgraph (skgraph_privileges.sign(color));
SET ROLE regress_rbir_monitor;
CREATE FUNCTION lower(text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'the caller''s function runs as %', current_user;
END $$;
SET search_path = skgraph_privileges, pg_catalog, public;
SELECT skgraph_verify('swatches_idx');
SHOW search_path;
RESET ROLE;

SET client_min_messages = warning;
DROP SCHEMA skgraph_privileges CASCADE;
DROP ROLE regress_rbir_owner, regress_rbir_reader, regress_rbir_monitor;
