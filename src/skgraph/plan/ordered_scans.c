/* The one place that knows which nodes may lie between a fallback and its scans. */
#include "skgraph/plan/ordered_scans.h"

#include "optimizer/optimizer.h"

#include "pg/planner/cost.h"
#include "skgraph/plan/cost.h"

static void add_scan(skgraph_ordered_scans *sum, PlannerInfo *root, const IndexPath *path) {
    const RelOptInfo *table = path->path.parent;
    double rows = clamp_row_est(path->indexselectivity * table->tuples);
    ListCell *cell;

    foreach (cell, path->indexinfo->indrestrictinfo) {
        const RestrictInfo *filter = lfirst_node(RestrictInfo, cell);

        sum->are_filtered |= !filter->pseudoconstant && !skgraph_serves(path, filter);
    }
    sum->rows += rows;
    sum->run += path->path.total_cost - path->path.startup_cost;
    sum->filters += rows * table->baserestrictcost.per_tuple;
    sum->distances += rows * rbir_distance_cost(root, linitial(path->indexorderbys));
}

static bool may_reject(const JoinPath *join) {
    ListCell *cell;

    foreach (cell, join->joinrestrictinfo)
        if (lfirst_node(RestrictInfo, cell)->is_pushed_down)
            return true;
    return join->jointype != JOIN_LEFT;
}

static void add_scans(skgraph_ordered_scans *sum, PlannerInfo *root, Path **place) {
    Path *path = *place;
    const IndexPath *scan = skgraph_scan_under(path);
    ListCell *cell;

    if (IsA(scan, IndexPath)) {
        if (scan->indexorderbys != NIL && skgraph_is_own(scan->indexinfo)) {
            sum->places = lappend(sum->places, place);
            add_scan(sum, root, scan);
        }
    } else if (IsA(path, ProjectionPath)) {
        add_scans(sum, root, &((ProjectionPath *)path)->subpath);
    } else if (IsA(path, IncrementalSortPath)) {
        add_scans(sum, root, &((SortPath *)path)->subpath);
    } else if (IsA(path, NestPath)) {
        sum->are_filtered |= may_reject((const JoinPath *)path);
        add_scans(sum, root, &((JoinPath *)path)->outerjoinpath);
    } else if (IsA(path, MergeAppendPath)) {
        foreach (cell, ((MergeAppendPath *)path)->subpaths)
            add_scans(sum, root, (Path **)&lfirst(cell));
    } else if (IsA(path, AppendPath) && list_length(((AppendPath *)path)->subpaths) == 1) {
        add_scans(sum, root, (Path **)&linitial(((AppendPath *)path)->subpaths));
    }
}

skgraph_ordered_scans skgraph_find_ordered_scans(PlannerInfo *root, Path **path) {
    skgraph_ordered_scans sum = {0};

    add_scans(&sum, root, path);
    return sum;
}
