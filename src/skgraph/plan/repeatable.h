/* Whether a query may have two plans. */
#ifndef RBIR_SKGRAPH_PLAN_REPEATABLE_H
#define RBIR_SKGRAPH_PLAN_REPEATABLE_H

#include "postgres.h"

#include "nodes/pathnodes.h"

/* True if two plans of its FROM and WHERE find the same rows, and testing a row twice has no
 * effect. */
bool skgraph_is_repeatable(PlannerInfo *root);

/* Also if a subquery in it may be. */
bool skgraph_is_volatile(const PlannerInfo *root, Node *expression);

#endif
