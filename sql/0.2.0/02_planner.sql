-- The cost of a distance follows its scheme.

CREATE FUNCTION bitsignature_distance_support(internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitsignature_distance_support(internal) IS 'planner support for <-> operator';

ALTER FUNCTION bitsignature_distance(bitsignature, bitsignature)
    SUPPORT bitsignature_distance_support;
ALTER FUNCTION color_signature(bitsignature) COST 120;
