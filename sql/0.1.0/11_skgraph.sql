-- The access method, and the functions that look inside an index.

CREATE FUNCTION skgraph_handler(internal) RETURNS index_am_handler
    AS 'MODULE_PATHNAME' LANGUAGE c STRICT;
CREATE ACCESS METHOD skgraph TYPE INDEX HANDLER skgraph_handler;

CREATE OPERATOR CLASS bitsignature_ops DEFAULT FOR TYPE bitsignature USING skgraph AS
    OPERATOR 1 <-> FOR ORDER BY float_ops,
    OPERATOR 2 <~ (bitsignature, emd_ball);

-- Parallel workers cannot read temporary indexes, nor take a new snapshot.
CREATE FUNCTION skgraph_clusters(index regclass)
    RETURNS TABLE (cluster bigint, scheme text, center bitsignature, radius float8, members bigint,
                   pages integer)
    AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED COST 10000;
CREATE FUNCTION skgraph_edges(index regclass)
    RETURNS TABLE (from_cluster bigint, to_cluster bigint, distance float8)
    AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED COST 10000 ROWS 10000;
CREATE FUNCTION skgraph_verify(index regclass) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE STRICT PARALLEL UNSAFE COST 100000;

COMMENT ON FUNCTION skgraph_handler(internal) IS 'skgraph index access method handler';
COMMENT ON ACCESS METHOD skgraph IS 'signature graph index access method';
COMMENT ON FUNCTION skgraph_clusters(regclass) IS 'clusters of a skgraph index';
COMMENT ON FUNCTION skgraph_edges(regclass) IS 'edges between the clusters of a skgraph index';
COMMENT ON FUNCTION skgraph_verify(regclass) IS 'check a skgraph index against its table';
