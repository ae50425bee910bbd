-- The type, and conversions from and to it.

CREATE TYPE bitsignature;

CREATE FUNCTION bitsignature_in(cstring) RETURNS bitsignature
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION bitsignature_out(bitsignature) RETURNS cstring
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION bitsignature_recv(internal) RETURNS bitsignature
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION bitsignature_send(bitsignature) RETURNS bytea
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

-- Plain storage keeps a signature in its row when the image beside it is moved out of line.
CREATE TYPE bitsignature (
    INPUT = bitsignature_in,
    OUTPUT = bitsignature_out,
    RECEIVE = bitsignature_recv,
    SEND = bitsignature_send,
    INTERNALLENGTH = VARIABLE,
    ALIGNMENT = int4,
    STORAGE = plain
);

CREATE FUNCTION bitsignature_to_varbit(bitsignature) RETURNS varbit
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE CAST (bitsignature AS varbit) WITH FUNCTION bitsignature_to_varbit(bitsignature);

CREATE FUNCTION make_signature(bits varbit, scheme text) RETURNS bitsignature
    AS 'MODULE_PATHNAME', 'rbir_make_signature'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

CREATE FUNCTION signature_scheme(sig bitsignature) RETURNS text
    AS 'MODULE_PATHNAME', 'rbir_signature_scheme'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

COMMENT ON TYPE bitsignature IS 'signature of an image, written scheme:hex';
COMMENT ON FUNCTION bitsignature_in(cstring) IS 'I/O';
COMMENT ON FUNCTION bitsignature_out(bitsignature) IS 'I/O';
COMMENT ON FUNCTION bitsignature_recv(internal) IS 'I/O';
COMMENT ON FUNCTION bitsignature_send(bitsignature) IS 'I/O';
COMMENT ON FUNCTION bitsignature_to_varbit(bitsignature) IS 'bits of a signature';
COMMENT ON FUNCTION make_signature(varbit, text) IS 'signature of a scheme with the given bits';
COMMENT ON FUNCTION signature_scheme(bitsignature) IS 'name of the scheme of a signature';
