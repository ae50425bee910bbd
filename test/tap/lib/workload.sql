-- What the writers and readers of Rbir::Workload run. It needs regions.sql.

-- Each transaction of a writer also books here what its rows must add up to.
CREATE TABLE ledger (writer integer PRIMARY KEY, batch integer, row_count bigint, id_sum numeric);

CREATE PROCEDURE start_afresh(clustering text) LANGUAGE plpgsql AS $$
BEGIN
    DROP TABLE IF EXISTS photos;
    CREATE TABLE photos (id bigint, writer integer, note integer, sig bitsignature,
                         regions regionset)
        WITH (autovacuum_enabled = off);
    EXECUTE format('CREATE INDEX ON photos USING skgraph (sig) WITH (clustering = %L)', clustering);
    EXECUTE format('CREATE INDEX photos_filter_idx ON photos USING skgraph ((id %% 5), sig, note)
                    WITH (clustering = %L)', clustering);
    -- Lists of some thirty rows, so that merges are always under way.
    CREATE INDEX ON photos USING skregions (regions) WITH (list_limit = 16);
    DELETE FROM ledger;
    INSERT INTO ledger VALUES (1, 0, 0, 0), (2, 0, 0, 0);
END $$;

-- NULLs and one recurring signature give clusters with overflow pages.
CREATE FUNCTION draw(scheme text) RETURNS bitsignature
RETURN sample(scheme, CASE WHEN random() < 0.1 THEN NULL
                           WHEN random() < 0.1 THEN 0
                           ELSE (random() * 1e9)::bigint END);

CREATE FUNCTION draw_regions() RETURNS regionset
RETURN sample_regions(CASE WHEN random() < 0.9 THEN (random() * 1e9)::bigint END);

CREATE FUNCTION write_batch(who integer, scheme text) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    next_batch integer := (SELECT batch + 1 FROM ledger WHERE writer = who);
    chosen integer := random() * 400;
    -- Most rows go at once, so that VACUUM merges clusters and frees pages.
    purges boolean := next_batch % 50 IN (8, 19);
BEGIN
    BEGIN
        INSERT INTO photos SELECT -1, who, 0, draw(scheme), draw_regions() FROM generate_series(1, 5);
        RAISE SQLSTATE 'UNDO1';
    EXCEPTION WHEN SQLSTATE 'UNDO1' THEN
    END;
    UPDATE photos SET sig = draw(scheme), regions = draw_regions()
    WHERE writer = who AND id % 401 = (chosen + 1) % 401;
    UPDATE photos SET note = note + 1 WHERE writer = who AND id % 401 = (chosen + 2) % 401;
    WITH added AS (
        INSERT INTO photos SELECT (next_batch * 2 + who) * 100 + n, who, 0, draw(scheme), draw_regions()
        FROM generate_series(1, 40) AS n RETURNING 1 AS sign, id
    ), removed AS (
        DELETE FROM photos WHERE writer = who AND (id % 401 = chosen OR purges AND id % 7 > 0)
        RETURNING -1 AS sign, id
    )
    UPDATE ledger SET (batch, row_count, id_sum) = (
        SELECT next_batch, row_count + sum(sign), id_sum + sum(sign * id)
        FROM (TABLE added UNION ALL TABLE removed) AS changes)
    WHERE writer = who;
    RETURN next_batch;
END $$;

-- The rows that the index gives are those that the ledger books.
CREATE FUNCTION check_ledger(scheme text) RETURNS boolean LANGUAGE sql STABLE
RETURN (
    SELECT (count(*), coalesce(sum(id), 0)) = (SELECT sum(row_count), sum(id_sum) FROM ledger)
    FROM unnest((run_by('indexscan', format('SELECT id, sig <-> %L FROM photos ORDER BY 2',
                                            sample(scheme, 1)), 0)).ids) AS id);

CREATE FUNCTION compare_filtered_scans(query bitsignature, pause float8) RETURNS integer
LANGUAGE sql STABLE
RETURN compare_scans(format('SELECT id, sig <-> %L FROM photos WHERE id %% 5 = 1 ORDER BY 2', query),
                     'indexscan', pause) +
       compare_scans(format('SELECT id FROM photos WHERE id %% 5 IN (0, 3) AND note < 1
                             AND emd_within(sig, %L, ''Infinity'')', query), 'indexscan', pause);
