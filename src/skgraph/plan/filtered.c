/* Plans a fallback for ordered scans whose rows a filter or a join may reject. */
#include "skgraph/plan/filtered.h"

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"

#include "pg/compat.h"
#include "skgraph/plan/fallback_path.h"
#include "skgraph/plan/repeatable.h"
#include "skgraph/plan/table_fallback.h"

/*
 * Of those that use no skgraph scan's order, or NULL. What is wanted is a share of the rows, or
 * from 1 on a number, and 0 is all. Workers often pay only if few of their rows are gathered.
 */
static Path *cheapest_other(PlannerInfo *root, const RelOptInfo *rows, double wanted) {
    Path *best = NULL;
    ListCell *cell;

    foreach (cell, rows->pathlist) {
        Path *path = lfirst(cell);

        if (rbir_is_disabled(path) || skgraph_find_ordered_scans(root, &path).places != NIL)
            continue;
        if (!best || compare_fractional_path_costs(path, best,
                                                   wanted < 1 ? wanted : wanted / best->rows) < 0)
            best = path;
    }
    return best;
}

static Path *fallback_of(PlannerInfo *root, Path *scan, Path *sort) {
    return skgraph_make_fallback(root, scan, (skgraph_fallback_parts){scan, sort, NIL, true});
}

/* The children make some rows twice, so volatile columns are left to a projection above them. */
static Path *fallback_of_query(PlannerInfo *root, Path *scan, Path *sort) {
    Path *sorted = IsA(sort, ProjectionPath) ? ((ProjectionPath *)sort)->subpath : sort, *path;

    if (equal(scan->pathtarget->exprs, sort->pathtarget->exprs) &&
        !contain_volatile_functions((Node *)scan->pathtarget->exprs))
        return fallback_of(root, scan, sort);
    if (contain_volatile_functions((Node *)sorted->pathtarget->exprs))
        return NULL;
    path = fallback_of(
        root, (Path *)create_projection_path(root, scan->parent, scan, sorted->pathtarget), sorted);
    return path ? (Path *)create_projection_path(root, path->parent, path, scan->pathtarget) : NULL;
}

static bool needs_fallback(const skgraph_ordered_scans *scans) {
    return scans->places != NIL && scans->are_filtered;
}

/* Changes the path in place. Of two paths with equal costs, add_path() would keep the old. */
static void add_fallback(PlannerInfo *root, Path **place, const skgraph_ordered_scans *scans,
                         Path *sort) {
    Path *fallback =
        sort && skgraph_is_repeatable(root) ? fallback_of_query(root, *place, sort) : NULL;
    ListCell *cell;

    if (fallback) {
        *place = fallback;
        return;
    }
    foreach (cell, scans->places) {
        Path **scan = lfirst(cell);

        fallback = skgraph_make_table_fallback(root, *scan);
        *scan = fallback ? fallback : *scan;
    }
}

void skgraph_add_fallbacks(PlannerInfo *root, RelOptInfo *input, RelOptInfo *ordered) {
    Path *sort = cheapest_other(root, ordered, root->tuple_fraction);
    Path *other = sort ? NULL : cheapest_other(root, input, 0);
    ListCell *cell;

    foreach (cell, ordered->pathlist) {
        Path **place = (Path **)&lfirst(cell);
        skgraph_ordered_scans scans = skgraph_find_ordered_scans(root, place);

        if (needs_fallback(&scans))
            add_fallback(root, place, &scans,
                         other ? skgraph_make_sort(root, other, root->sort_pathkeys) : sort);
    }
}

/* Where the path has the input whose order it relies on, or NULL. */
static Path **ordered_input_of(Path *path) {
    if (IsA(path, WindowAggPath))
        return &((WindowAggPath *)path)->subpath;
    if (IsA(path, UpperUniquePath))
        return &((UpperUniquePath *)path)->subpath;
    if (IsA(path, GroupPath))
        return &((GroupPath *)path)->subpath;
    if (IsA(path, AggPath) && ((AggPath *)path)->aggstrategy == AGG_SORTED)
        return &((AggPath *)path)->subpath;
    return IsA(path, IncrementalSortPath) ? &((SortPath *)path)->subpath : NULL;
}

void skgraph_add_fallbacks_below(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output) {
    Path *other = cheapest_other(root, input, 0);
    ListCell *cell;

    foreach (cell, output->pathlist) {
        Path **place = ordered_input_of(lfirst(cell));
        skgraph_ordered_scans scans;

        while (place && (*place)->parent != input)
            place = ordered_input_of(*place);
        if (!place || (*place)->pathkeys == NIL)
            continue;
        scans = skgraph_find_ordered_scans(root, place);
        if (needs_fallback(&scans))
            add_fallback(root, place, &scans,
                         other ? skgraph_make_sort(root, other, (*place)->pathkeys) : NULL);
    }
}
