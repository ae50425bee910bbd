# Splits and VACUUM under an open cursor: it returns each row of its snapshot once, in order.
#
# Rows 1 to 3,000 are live when the cursor opens, and 1,000 others are dead. VACUUM removes those
# under the cursor, and new rows take their places in the table and in the index.

setup
{
    CREATE FUNCTION sample(seed integer) RETURNS bitsignature
    RETURN make_signature(('x' || encode(sha512(int4send(seed)), 'hex'))::bit(512), 'copy');

    CREATE FUNCTION as_paper(sig bitsignature) RETURNS bitsignature IMMUTABLE
    RETURN make_signature(sig::varbit::bit(250), 'paper');

    CREATE TABLE photos (id integer, sig bitsignature) WITH (autovacuum_enabled = off);
    INSERT INTO photos SELECT id, sample(id) FROM generate_series(-999, 3000) AS id ORDER BY 2;
    CREATE INDEX photos_sig_idx ON photos USING skgraph (sig);
    CREATE INDEX photos_paper_idx ON photos USING skgraph (as_paper(sig));
    DELETE FROM photos WHERE id <= 0;

    CREATE TABLE fetched (position serial, id integer, distance float8);
    CREATE PROCEDURE fetch_rows(wanted integer) LANGUAGE plpgsql AS $$
    DECLARE
        source refcursor := 'scan';
        found_row record;
    BEGIN
        FOR i IN 1..wanted LOOP
            FETCH source INTO found_row;
            EXIT WHEN NOT FOUND;
            INSERT INTO fetched (id, distance) VALUES (found_row.id, found_row.distance);
        END LOOP;
    END $$;
    CREATE TABLE at_start AS SELECT count(*) AS clusters FROM skgraph_clusters('photos_sig_idx');
}

teardown
{
    DROP TABLE photos, fetched, at_start;
    DROP ROUTINE sample, as_paper, fetch_rows;
}

session reader
setup { BEGIN; SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET jit = off; }
step little_memory { SET LOCAL work_mem = 64; }
step open_ordered
{
    DECLARE scan CURSOR FOR SELECT id, sig <-> sample(1) AS distance FROM photos ORDER BY 2;
}
# A range scan of scheme copy reads bit slices, and one of another scheme walks the clusters.
step open_within
{
    DECLARE scan CURSOR FOR SELECT id, 0 AS distance FROM photos
    WHERE emd_within(as_paper(sig), as_paper(sample(1)), 1000);
}
step open_sliced
{
    DECLARE scan CURSOR FOR SELECT id, 0 AS distance FROM photos WHERE emd_within(sig, sample(1), 1);
}
step fetch_some { CALL fetch_rows(15); }
step fetch_rest { CALL fetch_rows(100000); }
step own_insert { INSERT INTO photos SELECT id, sample(id) FROM generate_series(3001, 9000) AS id; }
step result
{
    SELECT count(*), count(DISTINCT id) AS different, min(id), max(id),
           bool_and(distance >= previous) AS in_order,
           pg_stat_get_xact_tuples_returned('photos_sig_idx'::regclass) +
           pg_stat_get_xact_tuples_returned('photos_paper_idx'::regclass) >= 3000 AS by_index
    FROM (SELECT *, lag(distance) OVER (ORDER BY position) AS previous FROM fetched) AS pairs;
    COMMIT;
}

session writer
step split
{
    INSERT INTO photos SELECT id, sample(id) FROM generate_series(3001, 9000) AS id;
    SELECT count(*) > 1.5 * min(clusters) AS has_split FROM skgraph_clusters('photos_sig_idx'), at_start;
}
step delete { DELETE FROM photos WHERE id % 2 = 0; }
step vacuum { VACUUM photos; }
step removed { SELECT sum(members) < 4000 AS has_removed FROM skgraph_clusters('photos_sig_idx'); }
step verify { SELECT skgraph_verify('photos_sig_idx') AND skgraph_verify('photos_paper_idx') AS is_sound; }

permutation open_ordered fetch_some split fetch_rest result verify
permutation open_within fetch_some split fetch_rest result verify
permutation open_ordered fetch_some delete vacuum removed fetch_some split fetch_rest result verify
permutation open_within fetch_some delete vacuum removed fetch_some split fetch_rest result verify
permutation little_memory open_ordered fetch_some vacuum removed split fetch_rest result verify
permutation open_within fetch_some own_insert fetch_rest result verify
permutation open_sliced fetch_some delete vacuum removed fetch_some split fetch_rest result verify
permutation open_sliced fetch_some own_insert fetch_rest result verify
