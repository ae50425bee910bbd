CREATE FUNCTION same_picture(a bytea, b bytea) RETURNS boolean
    AS 'MODULE_PATHNAME', 'rbir_same_picture'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000000;
COMMENT ON FUNCTION same_picture(bytea, bytea) IS
    'whether one image is the other, only saved again, converted, resized or turned upright';
