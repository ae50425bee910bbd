-- The regions that schemes paper and photo are built on.

CREATE FUNCTION feature_regions(image bytea)
    RETURNS TABLE (x float8, y float8, radius float8, strength float8)
    AS 'MODULE_PATHNAME', 'rbir_feature_regions'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20000 ROWS 50;
COMMENT ON FUNCTION feature_regions(bytea) IS
    'Harris-Laplace circles of an image, strongest first, in pixels of the upright image';

CREATE FUNCTION feature_regions(image bytea, region box)
    RETURNS TABLE (x float8, y float8, radius float8, strength float8)
    AS 'MODULE_PATHNAME', 'rbir_feature_regions'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20000 ROWS 50;
COMMENT ON FUNCTION feature_regions(bytea, box) IS
    'Harris-Laplace circles of a part of an image, in pixels of the whole upright image';
