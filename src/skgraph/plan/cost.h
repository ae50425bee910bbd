/* The planner's estimate of a scan. */
#ifndef RBIR_SKGRAPH_PLAN_COST_H
#define RBIR_SKGRAPH_PLAN_COST_H

#include "postgres.h"

#include "nodes/pathnodes.h"

void skgraph_estimate_cost(PlannerInfo *root, IndexPath *path, double loop_count,
                           Cost *startup_cost, Cost *total_cost, Selectivity *selectivity,
                           double *correlation, double *pages);

bool skgraph_is_own(const IndexOptInfo *index);

/* Whether the filter has become one of the path's index conditions. */
bool skgraph_serves(const IndexPath *path, const RestrictInfo *filter);

#endif
