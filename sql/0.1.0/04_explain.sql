-- The transportation problem behind a distance.

CREATE FUNCTION signature_weights(sig bitsignature)
    RETURNS TABLE (facet text, bin integer, color text, weight integer)
    AS 'MODULE_PATHNAME', 'rbir_signature_weights'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 5 ROWS 300;

CREATE FUNCTION ground_distances(scheme text)
    RETURNS TABLE (facet text, from_bin integer, to_bin integer, distance float8)
    AS 'MODULE_PATHNAME', 'rbir_ground_distances'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 5 ROWS 10000;

CREATE FUNCTION emd_flows(a bitsignature, b bitsignature)
    RETURNS TABLE (facet text, from_bin integer, to_bin integer, flow integer, distance float8)
    AS 'MODULE_PATHNAME', 'rbir_emd_flows'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50 ROWS 400;

COMMENT ON FUNCTION signature_weights(bitsignature) IS 'weight of each bin of a signature';
COMMENT ON FUNCTION ground_distances(text) IS 'cost of moving weight between the bins of a scheme';
COMMENT ON FUNCTION emd_flows(bitsignature, bitsignature) IS
    'cheapest way to move the weight of one signature to another';
