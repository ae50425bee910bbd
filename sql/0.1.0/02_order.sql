-- Equality, order and hashing. A signature is stored as its scheme's number and then its bytes, so
-- the server's own functions for strings of bytes work across schemes, by scheme first.

CREATE FUNCTION bitsignature_eq(bitsignature, bitsignature) RETURNS boolean
    AS 'byteaeq' LANGUAGE internal IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;
CREATE FUNCTION bitsignature_ne(bitsignature, bitsignature) RETURNS boolean
    AS 'byteane' LANGUAGE internal IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;
CREATE FUNCTION bitsignature_lt(bitsignature, bitsignature) RETURNS boolean
    AS 'bytealt' LANGUAGE internal IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;
CREATE FUNCTION bitsignature_le(bitsignature, bitsignature) RETURNS boolean
    AS 'byteale' LANGUAGE internal IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;
CREATE FUNCTION bitsignature_gt(bitsignature, bitsignature) RETURNS boolean
    AS 'byteagt' LANGUAGE internal IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;
CREATE FUNCTION bitsignature_ge(bitsignature, bitsignature) RETURNS boolean
    AS 'byteage' LANGUAGE internal IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;
CREATE FUNCTION bitsignature_cmp(bitsignature, bitsignature) RETURNS integer
    AS 'byteacmp' LANGUAGE internal IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE;
CREATE FUNCTION bitsignature_hash(bitsignature) RETURNS integer
    AS 'hashvarlena' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION bitsignature_hash_extended(bitsignature, bigint) RETURNS bigint
    AS 'hashvarlenaextended' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;

CREATE OPERATOR = (
    LEFTARG = bitsignature, RIGHTARG = bitsignature, FUNCTION = bitsignature_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES
);
CREATE OPERATOR <> (
    LEFTARG = bitsignature, RIGHTARG = bitsignature, FUNCTION = bitsignature_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
CREATE OPERATOR < (
    LEFTARG = bitsignature, RIGHTARG = bitsignature, FUNCTION = bitsignature_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
CREATE OPERATOR <= (
    LEFTARG = bitsignature, RIGHTARG = bitsignature, FUNCTION = bitsignature_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
CREATE OPERATOR > (
    LEFTARG = bitsignature, RIGHTARG = bitsignature, FUNCTION = bitsignature_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
CREATE OPERATOR >= (
    LEFTARG = bitsignature, RIGHTARG = bitsignature, FUNCTION = bitsignature_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);

CREATE OPERATOR CLASS bitsignature_ops DEFAULT FOR TYPE bitsignature USING btree AS
    OPERATOR 1 <,
    OPERATOR 2 <=,
    OPERATOR 3 =,
    OPERATOR 4 >=,
    OPERATOR 5 >,
    FUNCTION 1 bitsignature_cmp(bitsignature, bitsignature),
    FUNCTION 4 btequalimage(oid);

CREATE OPERATOR CLASS bitsignature_ops DEFAULT FOR TYPE bitsignature USING hash AS
    OPERATOR 1 =,
    FUNCTION 1 bitsignature_hash(bitsignature),
    FUNCTION 2 bitsignature_hash_extended(bitsignature, bigint);

COMMENT ON FUNCTION bitsignature_eq(bitsignature, bitsignature) IS 'implementation of = operator';
COMMENT ON FUNCTION bitsignature_ne(bitsignature, bitsignature) IS 'implementation of <> operator';
COMMENT ON FUNCTION bitsignature_lt(bitsignature, bitsignature) IS 'implementation of < operator';
COMMENT ON FUNCTION bitsignature_le(bitsignature, bitsignature) IS 'implementation of <= operator';
COMMENT ON FUNCTION bitsignature_gt(bitsignature, bitsignature) IS 'implementation of > operator';
COMMENT ON FUNCTION bitsignature_ge(bitsignature, bitsignature) IS 'implementation of >= operator';
COMMENT ON FUNCTION bitsignature_cmp(bitsignature, bitsignature) IS 'less-equal-greater';
COMMENT ON FUNCTION bitsignature_hash(bitsignature) IS 'hash';
COMMENT ON FUNCTION bitsignature_hash_extended(bitsignature, bigint) IS 'hash';
