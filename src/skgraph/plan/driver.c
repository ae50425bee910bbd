/* The count only moves a budget, so no choice here can change a result. */
#include "skgraph/plan/driver.h"

#include "catalog/pg_am_d.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"

#include "skgraph/plan/cost.h"
#include "skgraph/plan/refiltered.h"

/* Of the plan's cost, for a scan that may read its whole table to find the next row. */
#define GREATEST_SHARE 0.25
/* Mostly it reads far less. */
#define LIKELY_SHARE_READ 0.05

/* Clears is_proportional if the plan is cheaper only without any row. */
static Path *leaf_of(Path *path, bool *is_proportional) {
    const JoinPath *join = (const JoinPath *)path;

    switch (nodeTag(path)) {
    case T_ProjectionPath:
        return leaf_of(((ProjectionPath *)path)->subpath, is_proportional);
    case T_SortPath:
        return leaf_of(((SortPath *)path)->subpath, is_proportional);
    case T_GatherPath:
        return leaf_of(((GatherPath *)path)->subpath, is_proportional);
    case T_GatherMergePath:
        return leaf_of(((GatherMergePath *)path)->subpath, is_proportional);
    case T_UniquePath:
        return leaf_of(((UniquePath *)path)->subpath, is_proportional);
    case T_NestPath:
        return leaf_of(join->outerjoinpath, is_proportional);
    case T_HashPath:
        if (IS_OUTER_JOIN(join->jointype))
            return leaf_of(join->outerjoinpath, is_proportional);
        *is_proportional = false;
        return leaf_of(join->innerjoinpath, is_proportional);
    default:
        return path;
    }
}

/* Without the table's other filters, so that each row comes at once. */
static Path *by_index(Path *leaf, skgraph_prices *prices) {
    Path *indexes = IsA(leaf, BitmapHeapPath) ? ((BitmapHeapPath *)leaf)->bitmapqual : leaf;
    const IndexPath *index = IsA(indexes, IndexPath) ? (const IndexPath *)indexes : NULL;
    bool is_btree = index && index->indexinfo->relam == BTREE_AM_OID;
    Selectivity selectivity;
    Cost cost;

    if (index && (index->indexclauses == NIL || skgraph_is_own(index->indexinfo)))
        return NULL;
    cost_bitmap_tree_node(indexes, &cost, &selectivity);
    prices->driver_rows = clamp_row_est(selectivity * leaf->parent->tuples);
    prices->driver_start = is_btree || indexes == leaf ? 0 : cost;
    return skgraph_refiltered(is_btree ? indexes : leaf, NIL, create_empty_pathtarget());
}

Path *skgraph_find_driver(Path *plan, Cost cost_of_plan, skgraph_prices *prices) {
    bool is_proportional = true;
    Path *leaf = leaf_of(plan, &is_proportional), *driver = leaf->parent->cheapest_total_path;
    const RelOptInfo *table = leaf->parent;

    if (table->reloptkind != RELOPT_BASEREL || leaf->param_info)
        return NULL;
    if (IsA(leaf, IndexPath) || IsA(leaf, BitmapHeapPath)) {
        driver = by_index(leaf, prices);
    } else if (driver->param_info || driver->total_cost > GREATEST_SHARE * cost_of_plan ||
               (table->rtekind == RTE_RELATION && table->baserestrictinfo == NIL)) {
        return NULL;
    } else {
        prices->driver_rows = clamp_row_est(driver->rows);
        prices->driver_start = LIKELY_SHARE_READ * driver->total_cost;
    }
    if (!is_proportional)
        prices->driver_rows = 1;
    return driver;
}
