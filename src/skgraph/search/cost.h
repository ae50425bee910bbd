/* The planner's estimate of a scan. */
#ifndef RBIR_SKGRAPH_SEARCH_COST_H
#define RBIR_SKGRAPH_SEARCH_COST_H

#include "postgres.h"

#include "access/amapi.h"

void skgraph_estimate_cost(struct PlannerInfo *root, struct IndexPath *path, double loop_count,
                           Cost *startup_cost, Cost *total_cost, Selectivity *selectivity,
                           double *correlation, double *pages);

#endif
