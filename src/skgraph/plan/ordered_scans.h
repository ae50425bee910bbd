/* The skgraph scans from which a path takes its order. */
#ifndef RBIR_SKGRAPH_PLAN_ORDERED_SCANS_H
#define RBIR_SKGRAPH_PLAN_ORDERED_SCANS_H

#include "postgres.h"

#include "nodes/pathnodes.h"

typedef struct skgraph_ordered_scans {
    List *places;      /* of Path **, each of a scan or of its projection */
    bool are_filtered; /* a filter or a join may reject their rows */

    /* Sums over them. */
    double rows;
    Cost run, filters, distances;
} skgraph_ordered_scans;

/* The scan that is in one of those places. */
static inline IndexPath *skgraph_scan_under(Path *path) {
    return (IndexPath *)(IsA(path, ProjectionPath) ? ((ProjectionPath *)path)->subpath : path);
}

/* Every node between the path and these scans passes rows on as they come, or tie by tie. */
skgraph_ordered_scans skgraph_find_ordered_scans(PlannerInfo *root, Path **path);

#endif
