-- The access method for &&, and the functions that look inside its indexes.

CREATE FUNCTION skregions_handler(internal) RETURNS index_am_handler
    AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
CREATE ACCESS METHOD skregions TYPE INDEX HANDLER skregions_handler;

CREATE OPERATOR CLASS regionset_ops DEFAULT FOR TYPE regionset USING skregions AS
    OPERATOR 1 &&;

-- Parallel workers cannot read temporary indexes, nor take a new snapshot.
CREATE FUNCTION skregions_runs(index regclass)
    RETURNS TABLE (run bigint, state text, rows bigint, dead_rows bigint, postings bigint,
                   pages bigint, merging_into bigint)
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL RESTRICTED ROWS 10;
CREATE FUNCTION skregions_verify(index regclass) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE COST 100000;

COMMENT ON FUNCTION skregions_handler(internal) IS 'skregions index access method handler';
COMMENT ON ACCESS METHOD skregions IS 'inverted file of regions index access method';
COMMENT ON FUNCTION skregions_runs(regclass) IS 'runs of a skregions index';
COMMENT ON FUNCTION skregions_verify(regclass) IS 'check a skregions index against its table';
