-- Search by color.

CREATE FUNCTION color_signature(sig bitsignature) RETURNS bitsignature
    AS 'MODULE_PATHNAME', 'rbir_color_signature_of_photo'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20;

CREATE FUNCTION color_signature(color text) RETURNS bitsignature
    AS 'MODULE_PATHNAME', 'rbir_color_signature_of_color'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50;

CREATE FUNCTION color_signature(colors text[]) RETURNS bitsignature
    AS 'MODULE_PATHNAME', 'rbir_color_signature_of_colors'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;

CREATE FUNCTION color_signature(colors text[], weights float8[]) RETURNS bitsignature
    AS 'MODULE_PATHNAME', 'rbir_color_signature_of_colors'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;

COMMENT ON FUNCTION color_signature(bitsignature) IS 'colors of a signature of scheme photo';
COMMENT ON FUNCTION color_signature(text) IS 'signature of one color, written #rrggbb';
COMMENT ON FUNCTION color_signature(text[]) IS 'signature of colors in equal shares';
COMMENT ON FUNCTION color_signature(text[], float8[]) IS 'signature of colors in the given shares';
