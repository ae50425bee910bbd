-- What a user of the release may have stored. It needs test/tap/lib/helpers.sql.

CREATE TABLE pictures (
    id bigint PRIMARY KEY, data bytea,
    sig bitsignature GENERATED ALWAYS AS (extract_signature(data)) STORED,
    copy_sig bitsignature GENERATED ALWAYS AS (extract_signature(data, 'copy')) STORED,
    color_sig bitsignature GENERATED ALWAYS AS (extract_signature(data, 'color')) STORED,
    paper_sig bitsignature GENERATED ALWAYS AS (extract_signature(data, 'paper')) STORED);
CREATE INDEX ON pictures USING skgraph (sig);
CREATE INDEX ON pictures USING skgraph (color_signature(sig));
CREATE INDEX ON pictures USING skgraph (extract_signature(data, 'copy'));
CREATE INDEX ON pictures (paper_sig);

CREATE VIEW neighbors AS
    SELECT a.id AS first, b.id AS second, emd(a.sig, b.sig)
    FROM pictures a JOIN pictures b ON emd_within(a.sig, b.sig, 0.4);

-- For each scheme an index that was built, and one that grew, split and had rows removed.
DO $$
DECLARE
    scheme text;
BEGIN
    FOREACH scheme IN ARRAY '{photo,copy,color,paper}'::text[] LOOP
        EXECUTE replace($sql$
            CREATE TABLE built_SCHEME AS
                SELECT id, sample('SCHEME', nullif(id, 7)) AS sig FROM generate_series(1, 600) id;
            CREATE INDEX ON built_SCHEME USING skgraph (sig);
            CREATE TABLE grown_SCHEME (LIKE built_SCHEME INCLUDING INDEXES);
            INSERT INTO grown_SCHEME TABLE built_SCHEME;
            DELETE FROM grown_SCHEME WHERE id % 3 = 0;
        $sql$, 'SCHEME', scheme);
    END LOOP;
END $$;

CREATE TABLE algorithm_1 AS TABLE built_paper;
CREATE INDEX ON algorithm_1 USING skgraph (sig) WITH (clustering = 'paper', theta = 7.5, k = 3);
