-- The distance, and the paper's union and containment.

CREATE FUNCTION bitsignature_distance(bitsignature, bitsignature) RETURNS float8
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 5;
CREATE OPERATOR <-> (
    LEFTARG = bitsignature, RIGHTARG = bitsignature, FUNCTION = bitsignature_distance,
    COMMUTATOR = <->
);

-- Only an operator can order an index scan, so this body must stay one that the planner inlines.
CREATE FUNCTION emd(a bitsignature, b bitsignature) RETURNS float8
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 5
    RETURN a <-> b;

CREATE FUNCTION bitsignature_union(bitsignature, bitsignature) RETURNS bitsignature
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION bitsignature_contains(bitsignature, bitsignature) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION bitsignature_contained(bitsignature, bitsignature) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

CREATE OPERATOR | (
    LEFTARG = bitsignature, RIGHTARG = bitsignature, FUNCTION = bitsignature_union, COMMUTATOR = |
);
CREATE OPERATOR @> (
    LEFTARG = bitsignature, RIGHTARG = bitsignature, FUNCTION = bitsignature_contains,
    COMMUTATOR = <@, RESTRICT = contsel, JOIN = contjoinsel
);
CREATE OPERATOR <@ (
    LEFTARG = bitsignature, RIGHTARG = bitsignature, FUNCTION = bitsignature_contained,
    COMMUTATOR = @>, RESTRICT = contsel, JOIN = contjoinsel
);

COMMENT ON FUNCTION bitsignature_distance(bitsignature, bitsignature) IS
    'implementation of <-> operator';
COMMENT ON FUNCTION bitsignature_union(bitsignature, bitsignature) IS
    'implementation of | operator';
COMMENT ON FUNCTION bitsignature_contains(bitsignature, bitsignature) IS
    'implementation of @> operator';
COMMENT ON FUNCTION bitsignature_contained(bitsignature, bitsignature) IS
    'implementation of <@ operator';
COMMENT ON FUNCTION emd(bitsignature, bitsignature) IS
    'earth mover''s distance between two signatures of one scheme';
COMMENT ON OPERATOR <-> (bitsignature, bitsignature) IS 'earth mover''s distance';
COMMENT ON OPERATOR | (bitsignature, bitsignature) IS 'union (scheme paper)';
COMMENT ON OPERATOR @> (bitsignature, bitsignature) IS 'has every bit of (scheme paper)';
COMMENT ON OPERATOR <@ (bitsignature, bitsignature) IS 'has no bit beyond (scheme paper)';
