-- Images. The cost is about that of a small photo, which takes half a millisecond.

CREATE FUNCTION extract_signature(image bytea, scheme text DEFAULT 'photo') RETURNS bitsignature
    AS 'MODULE_PATHNAME', 'rbir_extract_signature'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION extract_signature(bytea, text) IS
    'signature of a JPEG, PNG, WebP or GIF image';

CREATE FUNCTION try_extract_signature(image bytea, scheme text DEFAULT 'photo') RETURNS bitsignature
    AS 'MODULE_PATHNAME', 'rbir_try_extract_signature'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION try_extract_signature(bytea, text) IS
    'signature of an image, or null if the image is unreadable';

CREATE FUNCTION extract_region_signature(image bytea, region box, scheme text DEFAULT 'photo')
    RETURNS bitsignature
    AS 'MODULE_PATHNAME', 'rbir_extract_region_signature'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION extract_region_signature(bytea, box, text) IS
    'signature of a part of an image, given in pixels of the upright image';

CREATE FUNCTION image_info(
    image bytea, OUT format text, OUT width integer, OUT height integer, OUT error text)
    AS 'MODULE_PATHNAME', 'rbir_image_info'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION image_info(bytea) IS
    'format and upright size of an image, and why it is unreadable if it is';

CREATE FUNCTION image_thumbnail(image bytea, size integer) RETURNS bytea
    AS 'MODULE_PATHNAME', 'rbir_image_thumbnail'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION image_thumbnail(bytea, integer) IS
    'upright JPEG copy of an image, with no side longer than the size';
