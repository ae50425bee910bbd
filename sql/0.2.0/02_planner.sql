-- The cost of a distance follows its scheme.

-- Sessions that still run 0.1.0's library have this support function too, and so keep working.
ALTER FUNCTION bitsignature_distance(bitsignature, bitsignature) SUPPORT emd_within_support;
COMMENT ON FUNCTION emd_within_support(internal) IS 'planner support for emd_within and <->';

ALTER FUNCTION color_signature(bitsignature) COST 120;
