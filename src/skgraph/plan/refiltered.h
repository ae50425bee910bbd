/* Scans with only some of their table's filters. */
#ifndef RBIR_SKGRAPH_PLAN_REFILTERED_H
#define RBIR_SKGRAPH_PLAN_REFILTERED_H

#include "postgres.h"

#include "nodes/pathnodes.h"

/*
 * A copy of a sequential, index or bitmap scan that one process runs, with these RestrictInfos
 * besides its index conditions, and these columns. Its costs are the original's.
 */
Path *skgraph_refiltered(const Path *scan, List *filters, PathTarget *target);

#endif
