-- What scheme pdq has besides its signature.

CREATE FUNCTION pdq_quality(image bytea) RETURNS integer
    AS 'MODULE_PATHNAME', 'rbir_pdq_quality'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION pdq_quality(bytea) IS
    'how much detail the PDQ hash of an image rests on, from 0 to 100';

CREATE FUNCTION pdq_variants(image bytea) RETURNS SETOF bitsignature
    AS 'MODULE_PATHNAME', 'rbir_pdq_variants'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 8;
COMMENT ON FUNCTION pdq_variants(bytea) IS
    'signatures of scheme pdq for an image as it is, turned and mirrored';
