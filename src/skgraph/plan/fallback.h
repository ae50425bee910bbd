/*
 * The executor's node "skgraph fallback". Its first child returns rows in the order of skgraph
 * scans, and its second sorts the same rows. It runs the first until the scans have spent their
 * budget. A third child, if there is one, is the budget's driver.
 */
#ifndef RBIR_SKGRAPH_PLAN_FALLBACK_H
#define RBIR_SKGRAPH_PLAN_FALLBACK_H

#include "skgraph/budget.h"

#include "nodes/extensible.h"

/*
 * The distance is the children's column of that index. The sum of the terms, if there are any,
 * bounds the rows asked of the node. They are copies of a Limit's above it, through which the
 * planner learns what they depend on. In custom_exprs, a part that is also a column would be read
 * from the row.
 */
List *skgraph_fallback_private(int distance_column, List *bound_terms, skgraph_prices prices);

extern const CustomScanMethods skgraph_fallback_methods;

#endif
