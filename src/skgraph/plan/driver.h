/*
 * The scan that drives a plan. If it finds far fewer rows than the planner expects, as for a tenant
 * or an album without pictures, so does the plan cost far less.
 */
#ifndef RBIR_SKGRAPH_PLAN_DRIVER_H
#define RBIR_SKGRAPH_PLAN_DRIVER_H

#include "skgraph/budget.h"

#include "nodes/pathnodes.h"

/* A path that counts those rows, and its prices. NULL if counting would be most of the plan. */
Path *skgraph_find_driver(Path *plan, Cost cost_of_plan, skgraph_prices *prices);

#endif
