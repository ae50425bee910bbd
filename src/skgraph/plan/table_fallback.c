/*
 * Both children read some rows, so they get only the filters that may see a row twice. The node
 * applies the others once to each row, in the order of distance, as the scan alone would.
 */
#include "skgraph/plan/table_fallback.h"

#include "access/genam.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"

#include "skgraph/plan/cost.h"
#include "skgraph/plan/fallback_path.h"
#include "skgraph/plan/refiltered.h"
#include "skgraph/plan/repeatable.h"
#include "skgraph/storage/pages.h"

/* The volatile ones, and those that must wait for a volatile security policy. */
static List *filters_of_node(PlannerInfo *root, const IndexPath *scan) {
    List *all = scan->path.parent->baserestrictinfo, *filters = NIL;
    Index first_level = PG_UINT32_MAX;
    ListCell *cell;

    foreach (cell, all) {
        RestrictInfo *filter = lfirst_node(RestrictInfo, cell);

        if (!filter->pseudoconstant && skgraph_is_volatile(root, (Node *)filter->clause)) {
            first_level = Min(first_level, filter->security_level);
            filters = lappend(filters, filter);
        }
    }
    foreach (cell, all) {
        RestrictInfo *filter = lfirst_node(RestrictInfo, cell);

        if (filter->security_level > first_level && !filter->pseudoconstant &&
            !skgraph_serves(scan, filter))
            filters = list_append_unique_ptr(filters, filter);
    }
    return filters;
}

/* A row of another scheme has no distance, which the children compute before the node's filters. */
static bool has_several_schemes(const IndexOptInfo *planned) {
    Relation relation = index_open(planned->indexoid, NoLock);
    skgraph_index index;
    int schemes = 0;

    skgraph_open(&index, relation);
    for (int scheme = 0; scheme < SKGRAPH_SCHEMES; scheme++)
        schemes +=
            scheme != SKGRAPH_NULL_SCHEME && index.meta.first_cluster[scheme] != SKGRAPH_NO_CLUSTER;
    index_close(relation, NoLock);
    return schemes > 1;
}

/* The distances, and what else the node needs. NULL if the table cannot compute those. */
static PathTarget *columns_of_children(PlannerInfo *root, const IndexPath *scan, List *needed) {
    List *signatures = pull_var_clause((Node *)scan->indexorderbys, PVC_INCLUDE_PLACEHOLDERS);
    PathTarget *columns = create_empty_pathtarget();
    ListCell *cell;

    foreach (cell, scan->path.pathkeys) {
        const EquivalenceMember *distance =
            find_computable_ec_member(root, lfirst_node(PathKey, cell)->pk_eclass, signatures,
                                      scan->path.parent->relids, false);

        if (!distance)
            return NULL;
        add_new_column_to_pathtarget(columns, distance->em_expr);
    }
    /* The signature would be most of what is sorted. */
    needed = list_difference(needed, columns->exprs);
    add_new_columns_to_pathtarget(columns,
                                  pull_var_clause((Node *)needed, PVC_INCLUDE_PLACEHOLDERS));
    return set_pathtarget_cost_width(root, columns);
}

Path *skgraph_make_table_fallback(PlannerInfo *root, Path *path) {
    const IndexPath *scan = skgraph_scan_under(path);
    RelOptInfo *table = scan->path.parent;
    List *own = filters_of_node(root, scan);
    List *shared = list_difference_ptr(table->baserestrictinfo, own);
    PathTarget *columns = columns_of_children(
        root, scan, list_concat_copy(path->pathtarget->exprs, extract_actual_clauses(own, false)));
    bool is_alone = own == NIL && bms_membership(root->all_baserels) == BMS_SINGLETON;
    Path replaced = *path;
    Path *first, *all;

    if (!enable_seqscan || !columns || scan->path.param_info || scan->path.pathkeys == NIL ||
        (!is_alone && has_several_schemes(scan->indexinfo)))
        return NULL;
    first = skgraph_refiltered(&scan->path,
                               list_difference_ptr(scan->indexinfo->indrestrictinfo, own), columns);
    all = skgraph_refiltered(create_seqscan_path(root, table, NULL, 0), shared, columns);
    cost_qual_eval(&all->parent->baserestrictcost, shared, root);
    cost_seqscan(all, root, all->parent, NULL);
    first->parent->baserestrictcost = all->parent->baserestrictcost;
    /* The node gets its filters from there. */
    replaced.parent = table;
    return skgraph_make_fallback(
        root, &replaced,
        (skgraph_fallback_parts){
            first, skgraph_make_sort(root, all, scan->path.pathkeys), own,
            is_alone && pathkeys_contained_in(root->sort_pathkeys, scan->path.pathkeys)});
}
