-- bitsignature(SCHEME), which holds signatures of that scheme only.

CREATE FUNCTION bitsignature_typmod_in(cstring[]) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION bitsignature_typmod_out(integer) RETURNS cstring
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
ALTER TYPE bitsignature
    SET (TYPMOD_IN = bitsignature_typmod_in, TYPMOD_OUT = bitsignature_typmod_out);

CREATE FUNCTION bitsignature_of_scheme(bitsignature, integer) RETURNS bitsignature
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE CAST (bitsignature AS bitsignature)
    WITH FUNCTION bitsignature_of_scheme(bitsignature, integer) AS IMPLICIT;

COMMENT ON FUNCTION bitsignature_typmod_in(cstring[]) IS 'I/O typmod';
COMMENT ON FUNCTION bitsignature_typmod_out(integer) IS 'I/O typmod';
COMMENT ON FUNCTION bitsignature_of_scheme(bitsignature, integer) IS
    'check a signature against a type modifier';
