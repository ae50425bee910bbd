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
}

teardown
{
    DROP TABLE photos;
    DROP PROCEDURE store_unless_known;
}

session first
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step first_stores { CALL store_unless_known(color_signature('#c0392b')); }
step first_commits { COMMIT; }

session second
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step second_stores { CALL store_unless_known(color_signature('#c0392b')); }
step second_commits { COMMIT; }

permutation first_stores second_stores first_commits second_commits
