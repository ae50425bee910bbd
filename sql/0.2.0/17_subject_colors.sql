-- The colors of a product.

CREATE FUNCTION subject_colors(image bytea) RETURNS bitsignature
    AS 'MODULE_PATHNAME', 'rbir_subject_colors_of_image'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION subject_colors(bytea) IS
    'signature of scheme color that leaves out a plain or transparent background';

CREATE FUNCTION try_subject_colors(image bytea) RETURNS bitsignature
    AS 'MODULE_PATHNAME', 'rbir_try_subject_colors'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION try_subject_colors(bytea) IS
    'colors of the subject of an image, or null if the image is unreadable';

CREATE FUNCTION color_share(sig bitsignature, color text) RETURNS float8
    AS 'MODULE_PATHNAME', 'rbir_color_share'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20;
COMMENT ON FUNCTION color_share(bitsignature, text) IS
    'how much of a signature of scheme color or photo is near a color, from 0 to 1';
