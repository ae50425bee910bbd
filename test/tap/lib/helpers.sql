-- Sample signatures, and the comparison of an index with a sequential scan, for TAP and pg_regress.

CREATE FUNCTION dice(seed bigint, throw integer) RETURNS bit(512) IMMUTABLE PARALLEL SAFE
RETURN ('x' || encode(sha512(int8send(seed) || int4send(throw)), 'hex'))::bit(512);

-- Seeds that are equal modulo 23 give like bits, and so like images and signatures.
CREATE FUNCTION sample_bits(seed bigint) RETURNS bit(512) IMMUTABLE PARALLEL SAFE
RETURN dice(seed % 23, 0) # (dice(seed, 1) & dice(seed, 2) & dice(seed, 3));

-- 2 x 2 pixels in four colors.
CREATE FUNCTION tiny_gif(seed bigint) RETURNS bytea IMMUTABLE PARALLEL SAFE
RETURN '\x47494638396102000200810000'::bytea || substr(varbit_send(sample_bits(seed)), 5, 12) ||
       '\x2c0000000002000200000706800001020381003b'::bytea;

CREATE FUNCTION sample(scheme text, seed bigint) RETURNS bitsignature
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    bits bit(512) := sample_bits(seed);
    bytes bytea := substr(varbit_send(bits), 5);
BEGIN
    RETURN CASE scheme
        WHEN 'copy' THEN make_signature(bits, scheme)
        WHEN 'paper' THEN make_signature((bits & dice(seed % 23, 4))::bit(249) || B'1', scheme)
        WHEN 'color' THEN color_signature(
            ARRAY['#' || encode(substr(bytes, 1, 3), 'hex'), '#' || encode(substr(bytes, 4, 3), 'hex')],
            ARRAY[1 + get_byte(bytes, 6), 1 + get_byte(bytes, 7)]::float8[])
        WHEN 'photo' THEN extract_signature(tiny_gif(seed))
    END;
END $$;

-- Steers the planner for the rest of the transaction, and checks that it obeys.
CREATE FUNCTION plan_by(method text, query text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    plan text;
BEGIN
    PERFORM set_config('enable_' || each, (each = method)::text, true)
    FROM unnest(ARRAY['seqscan', 'indexscan', 'bitmapscan']) AS each;
    EXECUTE 'EXPLAIN (FORMAT yaml) ' || query INTO plan;
    IF (plan ~ 'Order By: | <~ |Index Cond: .* && ') <> (method <> 'seqscan') THEN
        RAISE 'not planned as %: %', method, plan;
    END IF;
END $$;

-- Stops after the first row, so that other sessions change the index under the open scan.
CREATE FUNCTION run_by(method text, query text, pause float8, OUT ids bigint[], OUT distances float8[])
LANGUAGE plpgsql STABLE SET jit = off SET cursor_tuple_fraction = 1
SET enable_seqscan = on SET enable_indexscan = on SET enable_bitmapscan = on AS $$
DECLARE
    id bigint;
    distance float8;
BEGIN
    PERFORM plan_by(method, query);
    FOR id, distance IN EXECUTE query LOOP
        IF ids IS NULL THEN
            PERFORM pg_sleep(pause);
        END IF;
        ids := ids || id;
        distances := distances || distance;
    END LOOP;
    ids := ARRAY(SELECT unnest(ids) ORDER BY 1);
END $$;

-- The query gives an id and, if it is ordered, a distance. Being stable, the function runs it both
-- ways in one snapshot. Returns the number of rows, or raises an error if the two differ.
CREATE FUNCTION compare_scans(query text, method text DEFAULT 'indexscan', pause float8 DEFAULT 0)
RETURNS integer LANGUAGE plpgsql STABLE AS $$
DECLARE
    found record := run_by(method, query, pause);
    expected record := run_by('seqscan', query, 0);
BEGIN
    IF found.ids <> expected.ids THEN
        RAISE 'the index gives % rows for %, and misses %', cardinality(found.ids),
            cardinality(expected.ids),
            ARRAY(SELECT unnest(expected.ids) EXCEPT SELECT unnest(found.ids) LIMIT 10)
            USING DETAIL = query;
    ELSIF found.distances IS DISTINCT FROM expected.distances THEN
        RAISE 'the index gives rows in a wrong order' USING DETAIL = query;
    END IF;
    RETURN cardinality(found.ids);
END $$;

-- Compares each kind of scan of a table (id, sig), and returns how many rows the table has.
CREATE FUNCTION compare_all_scans(tab regclass, query bitsignature, pause float8 DEFAULT 0)
RETURNS integer LANGUAGE plpgsql STABLE AS $$
DECLARE
    ordered text := format('SELECT id, sig <-> %L FROM %s ORDER BY 2', query, tab);
    within text := format('SELECT id FROM %s WHERE emd_within(sig, %L, ', tab, query);
    radius float8 := (run_by('indexscan', ordered || ' LIMIT 200', 0)).distances[200];
BEGIN
    PERFORM compare_scans(within || '''Infinity'')', 'indexscan', pause);
    PERFORM compare_scans(within || coalesce(radius, 0) || ')', 'indexscan', pause);
    PERFORM compare_scans(within || coalesce(radius, 0) || ')', 'bitmapscan');
    PERFORM compare_scans(ordered || ' FETCH FIRST 10 ROWS WITH TIES');
    RETURN compare_scans(ordered, 'indexscan', pause);
END $$;
