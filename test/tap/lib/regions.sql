-- Sample regionsets, and the comparison of a skregions index with a sequential scan.

-- Seeds that are equal modulo 23 take their regions from the same 40, each a share that depends on
-- the seed, and add 8 of their own. So they share from no regions at all to nearly all.
CREATE FUNCTION sample_regions(seed bigint) RETURNS regionset IMMUTABLE STRICT PARALLEL SAFE
RETURN (
    SELECT '1:00000000000000000004000000040000' || string_agg(encode(entry, 'hex'), '')
    FROM (
        -- The word is stored lowest byte first. Clearing a bit of the pose keeps the regions small.
        SELECT DISTINCT ON (get_byte(bytes, 2), get_byte(bytes, 1), get_byte(bytes, 0))
               set_byte(substr(bytes, 1, 15), 14, get_byte(bytes, 14) & 254) AS entry
        FROM sha512(int8send(seed)) AS own, generate_series(0, 47) AS n,
             sha256(int8send(CASE WHEN n < 40 THEN seed % 23 ELSE seed + 23 END) || int4send(n)) AS bytes
        WHERE n >= 40 OR get_byte(own, n) <= 40 + get_byte(own, 63) OR seed BETWEEN 0 AND 22
        ORDER BY get_byte(bytes, 2), get_byte(bytes, 1), get_byte(bytes, 0)) AS entries
)::regionset;

-- Compares the scans of a table (id, regions), and returns how many rows they give.
CREATE FUNCTION compare_region_scans(tab regclass, seed bigint) RETURNS integer
LANGUAGE sql STABLE
RETURN compare_scans(format('SELECT id FROM %s WHERE regions && %L', tab, sample_regions(seed)),
                     'bitmapscan');

-- Seeds 0 to 22 have all the regions of their kind, so together they find most rows.
CREATE FUNCTION compare_all_region_scans(tab regclass) RETURNS bigint LANGUAGE sql STABLE
RETURN (SELECT sum(compare_region_scans(tab, seed)) FROM generate_series(0, 22) AS seed);
