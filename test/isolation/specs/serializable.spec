# Two transactions each store a picture unless a copy of it is there. Searched through the index,
# SERIALIZABLE lets only one of them commit.

setup
{
    CREATE TABLE photos (sig bitsignature);
    CREATE INDEX ON photos USING skgraph (sig);
    CREATE PROCEDURE store_unless_known(picture bitsignature) LANGUAGE sql
    SET enable_seqscan = off AS $$
        INSERT INTO photos SELECT picture
        WHERE NOT EXISTS (SELECT FROM photos WHERE emd_within(sig, picture, 1))
    $$;

    -- Sixteen regions at scattered places.
    CREATE FUNCTION picture() RETURNS regionset
    RETURN (SELECT '1:00000000000000000004000000040000' || string_agg(encode(
                substr(int4send(n), 2) || substr(sha256(int4send(n)), 1, 11) || '\x00', 'hex'),
                '' ORDER BY n)
            FROM generate_series(0, 15) AS n)::regionset;
    CREATE TABLE parts (regions regionset);
    CREATE INDEX ON parts USING skregions (regions);
    CREATE PROCEDURE store_unless_shared(picture regionset) LANGUAGE sql
    SET enable_seqscan = off AS $$
        INSERT INTO parts SELECT picture WHERE NOT EXISTS (SELECT FROM parts WHERE regions && picture)
    $$;
}

teardown
{
    DROP TABLE photos, parts;
    DROP ROUTINE store_unless_known, store_unless_shared, picture;
}

session first
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step first_stores { CALL store_unless_known(color_signature('#c0392b')); }
step first_stores_regions { CALL store_unless_shared(picture()); }
step first_commits { COMMIT; }

session second
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step second_stores { CALL store_unless_known(color_signature('#c0392b')); }
step second_stores_regions { CALL store_unless_shared(picture()); }
step second_commits { COMMIT; }

permutation first_stores second_stores first_commits second_commits
permutation first_stores_regions second_stores_regions first_commits second_commits
