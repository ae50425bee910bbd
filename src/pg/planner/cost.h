/* What a distance costs, which depends on its scheme. */
#ifndef RBIR_PG_PLANNER_COST_H
#define RBIR_PG_PLANNER_COST_H

#include "postgres.h"

#include "nodes/pathnodes.h"

/*
 * The cost of one distance, for a call of a function or operator whose first two arguments are
 * signatures. The root and the call may be NULL.
 */
Cost rbir_distance_cost(PlannerInfo *root, Node *call);

#endif
