-- emd_within, and the operator that stands for it in an index scan.

CREATE FUNCTION emd_within_support(internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

CREATE FUNCTION emd_within(a bitsignature, b bitsignature, radius float8) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 5
    SUPPORT emd_within_support;

CREATE TYPE emd_ball AS (center bitsignature, radius float8);

CREATE FUNCTION bitsignature_may_be_within(bitsignature, emd_ball) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 5;
CREATE OPERATOR <~ (
    LEFTARG = bitsignature, RIGHTARG = emd_ball, FUNCTION = bitsignature_may_be_within,
    RESTRICT = contsel, JOIN = contjoinsel
);

COMMENT ON FUNCTION emd_within_support(internal) IS 'planner support for emd_within';
COMMENT ON FUNCTION emd_within(bitsignature, bitsignature, float8) IS
    'whether two signatures are at most the radius apart';
COMMENT ON TYPE emd_ball IS 'signature and radius of an emd_within index condition';
COMMENT ON FUNCTION bitsignature_may_be_within(bitsignature, emd_ball) IS
    'implementation of <~ operator';
COMMENT ON OPERATOR <~ (bitsignature, emd_ball) IS 'within the ball, or of another scheme';
