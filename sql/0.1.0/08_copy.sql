-- Edited copies. Either function takes some ten times as long as extracting a signature.

CREATE FUNCTION copy_variants(image bytea) RETURNS SETOF bitsignature
    AS 'MODULE_PATHNAME', 'rbir_copy_variants_of_image'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200000 ROWS 25;
COMMENT ON FUNCTION copy_variants(bytea) IS
    'signatures of scheme copy for an image as it is, cropped, extended and stretched';

CREATE FUNCTION image_correlation(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'rbir_image_correlation'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 150000;
COMMENT ON FUNCTION image_correlation(bytea, bytea) IS
    'how well the pixels of two images agree after the best alignment, from 0 to 1';
