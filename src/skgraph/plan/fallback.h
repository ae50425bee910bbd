/*
 * The executor's node "skgraph fallback". Its first child returns rows in the order of skgraph
 * scans, and its second sorts the same rows. It runs the first until the scans have spent their
 * budget.
 */
#ifndef RBIR_SKGRAPH_PLAN_FALLBACK_H
#define RBIR_SKGRAPH_PLAN_FALLBACK_H

#include "skgraph/budget.h"

#include "nodes/extensible.h"

/* The distance is the children's column of that index. */
List *skgraph_fallback_private(int distance_column, skgraph_prices prices);

/* The node's custom_exprs are numbers whose sum bounds the rows asked of it, or NIL. */
extern const CustomScanMethods skgraph_fallback_methods;

#endif
