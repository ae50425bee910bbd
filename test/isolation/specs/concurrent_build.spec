# CREATE INDEX and REINDEX CONCURRENTLY take in the rows that others write while they run.

setup
{
    CREATE FUNCTION sample(seed integer) RETURNS bitsignature
    RETURN make_signature(('x' || encode(sha512(int4send(seed)), 'hex'))::bit(512), 'copy');

    -- Sixteen regions at scattered places, with words that no other seed has.
    CREATE FUNCTION sample_regions(seed integer) RETURNS regionset IMMUTABLE STRICT
    RETURN (SELECT '1:00000000000000000004000000040000' || string_agg(encode(
                substr(int4send(n), 4) || substr(int4send(seed), 3) ||
                substr(sha256(int4send(seed * 16 + n)), 1, 11) || '\x00', 'hex'), '' ORDER BY n)
            FROM generate_series(0, 15) AS n)::regionset;

    -- Holds a build up at row 500, and its second pass over the table at row 1,500.
    CREATE FUNCTION passes_gate(id integer) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS $$
    BEGIN
        IF id IN (500, 1500) AND current_query() ~ 'CONCURRENTLY' THEN
            PERFORM pg_advisory_lock_shared(id), pg_advisory_unlock_shared(id);
        END IF;
        RETURN true;
    END $$;

    CREATE PROCEDURE open_gate(id integer) LANGUAGE sql AS 'SELECT pg_advisory_unlock(id)';
    CREATE PROCEDURE await_gate(id integer) LANGUAGE plpgsql AS $$
    BEGIN
        WHILE NOT EXISTS (SELECT FROM pg_locks WHERE objid = id AND NOT granted) LOOP
            PERFORM pg_sleep(0.01);
            COMMIT;
        END LOOP;
    END $$;

    CREATE TABLE photos (id integer, sig bitsignature,
                         regions regionset GENERATED ALWAYS AS (sample_regions(id)) STORED)
        WITH (autovacuum_enabled = off);
    INSERT INTO photos SELECT id, sample(nullif(id, 7)) FROM generate_series(1, 1000) AS id;
}

teardown
{
    DROP TABLE photos;
    DROP ROUTINE sample, sample_regions, passes_gate, open_gate, await_gate;
}

session builder
step create { CREATE INDEX photos_sig_idx ON photos USING skgraph (sig) WHERE passes_gate(id); }
step create_concurrently
{
    CREATE INDEX CONCURRENTLY photos_sig_idx ON photos USING skgraph (sig) WHERE passes_gate(id);
}
step reindex_concurrently { REINDEX INDEX CONCURRENTLY photos_sig_idx; }
step create_regions_concurrently
{
    CREATE INDEX CONCURRENTLY photos_regions_idx ON photos USING skregions (regions)
        WITH (list_limit = 16) WHERE passes_gate(id);
}

# 1,000 + 1,000 - 100 + 2,000 rows.
step verify
{
    SET enable_seqscan = off;
    SELECT skgraph_verify('photos_sig_idx'), count(*), count(DISTINCT id) AS different
    FROM (SELECT id FROM photos WHERE passes_gate(id) ORDER BY sig <-> sample(1)) AS nearest;
}
step verify_regions
{
    SET enable_seqscan = off;
    SELECT skregions_verify('photos_regions_idx'), count(*), count(DISTINCT id) AS different
    FROM generate_series(1, 4000) AS seed
    JOIN photos ON regions && sample_regions(seed) AND passes_gate(id);
}

session writer
step shut_gates { DO 'BEGIN PERFORM pg_advisory_lock(500), pg_advisory_lock(1500); END'; }
step await_build { CALL await_gate(500); }
step write_early
{
    INSERT INTO photos SELECT id, sample(nullif(id, 1007)) FROM generate_series(1001, 2000) AS id;
    UPDATE photos SET sig = sample(-id) WHERE id % 10 = 3;
    DELETE FROM photos WHERE id <= 1000 AND id % 10 = 4;
}
step finish_build { CALL open_gate(500); }
step await_validation { CALL await_gate(1500); }
step write_late { INSERT INTO photos SELECT id, sample(id) FROM generate_series(2001, 4000) AS id; }
step finish_validation { CALL open_gate(1500); }

permutation shut_gates create_concurrently(finish_validation) await_build write_early
    finish_build await_validation write_late finish_validation verify
permutation create shut_gates reindex_concurrently(finish_validation) await_build write_early
    finish_build await_validation write_late finish_validation verify
permutation shut_gates create_regions_concurrently(finish_validation) await_build write_early
    finish_build await_validation write_late finish_validation verify_regions
