-- Signatures as vectors, for other tools.

CREATE FUNCTION signature_embedding(sig bitsignature) RETURNS real[]
    AS 'MODULE_PATHNAME', 'rbir_signature_embedding'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50;

COMMENT ON FUNCTION signature_embedding(bitsignature) IS
    'vector whose L1 distance to another is emd (scheme photo)';
