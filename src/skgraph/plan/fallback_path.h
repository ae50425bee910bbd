/* The planner's side of the node "skgraph fallback". */
#ifndef RBIR_SKGRAPH_PLAN_FALLBACK_PATH_H
#define RBIR_SKGRAPH_PLAN_FALLBACK_PATH_H

#include "skgraph/plan/ordered_scans.h"

typedef struct skgraph_fallback_parts {
    Path *scan, *sort;   /* with equal columns, the distance among them */
    List *filters;       /* RestrictInfos of the table, which the children leave to the node */
    bool is_whole_query; /* nothing above the node rejects rows */
} skgraph_fallback_parts;

/*
 * A path with the costs and columns of the replaced one. NULL if the scan is no great risk, or the
 * parts do not fit.
 */
Path *skgraph_make_fallback(PlannerInfo *root, const Path *replaced, skgraph_fallback_parts parts);

/* A sort of the input, whatever enable_sort says. */
Path *skgraph_make_sort(PlannerInfo *root, Path *input, List *pathkeys);

#endif
