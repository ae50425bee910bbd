/*
 * Index conditions that a query's filters imply, but that the planner does not match: a bound on
 * the distance, which is no column of the index; before PostgreSQL 16, a boolean column by itself;
 * and before 17, an array on any but the first column of an ordered scan.
 */
#ifndef RBIR_SKGRAPH_SEARCH_IMPLIED_H
#define RBIR_SKGRAPH_SEARCH_IMPLIED_H

#include "postgres.h"

#include "nodes/pathnodes.h"

/* Adds them to the path as lossy clauses, so that the filters stay in the plan. */
void skgraph_add_implied_clauses(PlannerInfo *root, IndexPath *path);

#endif
