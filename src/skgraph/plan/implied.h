/*
 * Index conditions that a query's filters imply, but that the planner does not match: a bound on
 * the distance, which is no column of the index; before PostgreSQL 16, a boolean column by itself;
 * and before 17, an array on any but the first column of an ordered scan.
 */
#ifndef RBIR_SKGRAPH_PLAN_IMPLIED_H
#define RBIR_SKGRAPH_PLAN_IMPLIED_H

#include "postgres.h"

#include "nodes/pathnodes.h"

/* Replaces the table's skgraph paths by ones with these conditions. The filters stay in the plan.
 */
void skgraph_add_implied_conditions(PlannerInfo *root, RelOptInfo *table);

#endif
