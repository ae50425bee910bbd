CREATE FUNCTION skgraph_health(
    index regclass, OUT rows bigint, OUT size_ratio float8, OUT search_ratio float8,
    OUT should_reindex boolean)
    AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED COST 10000;
COMMENT ON FUNCTION skgraph_health(regclass) IS 'compare a skgraph index with a rebuilt one';
