-- The type regionset: a picture's regions, each with a place, size, angle and binary signature.

CREATE TYPE regionset;

CREATE FUNCTION regionset_in(cstring) RETURNS regionset
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION regionset_out(regionset) RETURNS cstring
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION regionset_recv(internal) RETURNS regionset
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION regionset_send(regionset) RETURNS bytea
    AS 'byteasend' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;

-- External storage, since the bytes do not compress.
CREATE TYPE regionset (
    INPUT = regionset_in,
    OUTPUT = regionset_out,
    RECEIVE = regionset_recv,
    SEND = regionset_send,
    INTERNALLENGTH = VARIABLE,
    ALIGNMENT = int4,
    STORAGE = external
);

CREATE FUNCTION region_count(regions regionset) RETURNS integer
    AS 'MODULE_PATHNAME', 'rbir_region_count' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION region_frame(regions regionset) RETURNS box
    AS 'MODULE_PATHNAME', 'rbir_region_frame' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

COMMENT ON TYPE regionset IS 'regions of an image, written version:hex';
COMMENT ON FUNCTION regionset_in(cstring) IS 'I/O';
COMMENT ON FUNCTION regionset_out(regionset) IS 'I/O';
COMMENT ON FUNCTION regionset_recv(internal) IS 'I/O';
COMMENT ON FUNCTION regionset_send(regionset) IS 'I/O';
COMMENT ON FUNCTION region_count(regionset) IS 'number of regions in a set';
COMMENT ON FUNCTION region_frame(regionset) IS 'part of the upright image that a set was made of';

-- Equality and order of the bytes, without which DISTINCT, UNION and logical replication would
-- fail on whole rows.

CREATE FUNCTION regionset_eq(regionset, regionset) RETURNS boolean
    AS 'byteaeq' LANGUAGE internal IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;
CREATE FUNCTION regionset_ne(regionset, regionset) RETURNS boolean
    AS 'byteane' LANGUAGE internal IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;
CREATE FUNCTION regionset_lt(regionset, regionset) RETURNS boolean
    AS 'bytealt' LANGUAGE internal IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;
CREATE FUNCTION regionset_le(regionset, regionset) RETURNS boolean
    AS 'byteale' LANGUAGE internal IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;
CREATE FUNCTION regionset_gt(regionset, regionset) RETURNS boolean
    AS 'byteagt' LANGUAGE internal IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;
CREATE FUNCTION regionset_ge(regionset, regionset) RETURNS boolean
    AS 'byteage' LANGUAGE internal IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;
CREATE FUNCTION regionset_cmp(regionset, regionset) RETURNS integer
    AS 'byteacmp' LANGUAGE internal IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;

CREATE OPERATOR = (
    LEFTARG = regionset, RIGHTARG = regionset, FUNCTION = regionset_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, MERGES
);
CREATE OPERATOR <> (
    LEFTARG = regionset, RIGHTARG = regionset, FUNCTION = regionset_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
CREATE OPERATOR < (
    LEFTARG = regionset, RIGHTARG = regionset, FUNCTION = regionset_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
CREATE OPERATOR <= (
    LEFTARG = regionset, RIGHTARG = regionset, FUNCTION = regionset_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
CREATE OPERATOR > (
    LEFTARG = regionset, RIGHTARG = regionset, FUNCTION = regionset_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
CREATE OPERATOR >= (
    LEFTARG = regionset, RIGHTARG = regionset, FUNCTION = regionset_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);

CREATE OPERATOR CLASS regionset_ops DEFAULT FOR TYPE regionset USING btree AS
    OPERATOR 1 <,
    OPERATOR 2 <=,
    OPERATOR 3 =,
    OPERATOR 4 >=,
    OPERATOR 5 >,
    FUNCTION 1 regionset_cmp(regionset, regionset);

COMMENT ON FUNCTION regionset_eq(regionset, regionset) IS 'implementation of = operator';
COMMENT ON FUNCTION regionset_ne(regionset, regionset) IS 'implementation of <> operator';
COMMENT ON FUNCTION regionset_lt(regionset, regionset) IS 'implementation of < operator';
COMMENT ON FUNCTION regionset_le(regionset, regionset) IS 'implementation of <= operator';
COMMENT ON FUNCTION regionset_gt(regionset, regionset) IS 'implementation of > operator';
COMMENT ON FUNCTION regionset_ge(regionset, regionset) IS 'implementation of >= operator';
COMMENT ON FUNCTION regionset_cmp(regionset, regionset) IS 'less-equal-greater';
