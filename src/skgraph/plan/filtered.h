/*
 * Ordered scans under a filter or join that the index does not serve. The planner expects the rows
 * that pass to be spread evenly, but there may be none near the query, or none at all.
 */
#ifndef RBIR_SKGRAPH_PLAN_FILTERED_H
#define RBIR_SKGRAPH_PLAN_FILTERED_H

#include "postgres.h"

#include "nodes/pathnodes.h"

/* Gives each such path of the query's ORDER BY a sort to fall back on. Costs stay as they are. */
void skgraph_add_fallbacks(PlannerInfo *root, RelOptInfo *input, RelOptInfo *ordered);

/* Likewise for those that GROUP BY, a window function or DISTINCT reads. */
void skgraph_add_fallbacks_below(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output);

#endif
