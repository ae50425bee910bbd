/* The fallback of one scan, for a query that cannot have a second plan as a whole. */
#ifndef RBIR_SKGRAPH_PLAN_TABLE_FALLBACK_H
#define RBIR_SKGRAPH_PLAN_TABLE_FALLBACK_H

#include "postgres.h"

#include "nodes/pathnodes.h"

/* For a scan or its projection. It sorts the scan's table. Returns NULL if there is to be none. */
Path *skgraph_make_table_fallback(PlannerInfo *root, Path *path);

#endif
