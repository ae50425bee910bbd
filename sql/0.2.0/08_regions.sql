-- Search by regions.

CREATE FUNCTION extract_regions(image bytea) RETURNS regionset
    AS 'MODULE_PATHNAME', 'rbir_extract_regions'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 30000;
CREATE FUNCTION try_extract_regions(image bytea) RETURNS regionset
    AS 'MODULE_PATHNAME', 'rbir_try_extract_regions'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 30000;
CREATE FUNCTION region_query(image bytea) RETURNS regionset
    AS 'MODULE_PATHNAME', 'rbir_region_query'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 30000;
CREATE FUNCTION region_query(image bytea, region box) RETURNS regionset
    AS 'MODULE_PATHNAME', 'rbir_region_query'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 30000;

-- The cost includes fetching a set from the TOAST table. No valid value raises an error, so it is
-- leakproof, and the index serves under row-level security.
CREATE FUNCTION regionset_overlaps(regionset, regionset) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE COST 500;
CREATE FUNCTION regionset_overlaps_selectivity(internal, oid, internal, integer) RETURNS float8
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION regionset_overlaps_join_selectivity(internal, oid, internal, smallint, internal)
    RETURNS float8
    AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE;
CREATE OPERATOR && (
    LEFTARG = regionset, RIGHTARG = regionset, FUNCTION = regionset_overlaps, COMMUTATOR = &&,
    RESTRICT = regionset_overlaps_selectivity, JOIN = regionset_overlaps_join_selectivity
);

CREATE FUNCTION match_regions(a regionset, b regionset,
                              OUT matches integer, OUT a_box box, OUT b_box box, OUT mirrored boolean)
    AS 'MODULE_PATHNAME', 'rbir_match_regions'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;

COMMENT ON FUNCTION extract_regions(bytea) IS 'regions of an image, for storing';
COMMENT ON FUNCTION try_extract_regions(bytea) IS
    'regions of an image, or null if the image is unreadable';
COMMENT ON FUNCTION region_query(bytea) IS 'regions of an image, for asking';
COMMENT ON FUNCTION region_query(bytea, box) IS
    'regions of a part of an image, given in pixels of the upright image, for asking';
COMMENT ON FUNCTION regionset_overlaps(regionset, regionset) IS 'implementation of && operator';
COMMENT ON FUNCTION regionset_overlaps_selectivity(internal, oid, internal, integer) IS
    'restriction selectivity of && operator';
COMMENT ON FUNCTION regionset_overlaps_join_selectivity(internal, oid, internal, smallint, internal)
    IS 'join selectivity of && operator';
COMMENT ON OPERATOR && (regionset, regionset) IS 'the pictures share a part';
COMMENT ON FUNCTION match_regions(regionset, regionset) IS
    'how many regions of two pictures agree, and where the shared part lies in each';
