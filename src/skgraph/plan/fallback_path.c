/* Prices a fallback, and makes its path and its plan. */
#include "skgraph/plan/fallback_path.h"

#include "access/sysattr.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/tlist.h"

#include "skgraph/plan/driver.h"
#include "skgraph/plan/fallback.h"

/* The scans may spend this share of what the sort's input costs. */
#define ALLOWED_SHARE 0.3
/* A scan that cannot cost more than this many times that input needs no fallback. */
#define HARMLESS_RATIO 2
/* A row under a LIMIT, besides its pages, and one that is ranked with all the rest. */
#define OPERATORS_PER_ROW 100
#define DISTANCES_PER_ROW 4
#define OPERATORS_PER_RANKED_ROW 100

/* Of the path's custom_private. */
enum { FOR_EXECUTOR, SCANNED_TABLES, FILTERS };

/* Without the work on rows that pass: if the scans run long, either few pass or only far ones. */
static Cost cost_of_input(const Path *path) {
    if (IsA(path, ProjectionPath))
        return cost_of_input(((const ProjectionPath *)path)->subpath);
    if (IsA(path, SortPath))
        return cost_of_input(((const SortPath *)path)->subpath);
    if (IsA(path, GatherMergePath))
        return cost_of_input(((const GatherMergePath *)path)->subpath) + parallel_setup_cost;
    if (IsA(path, GatherPath))
        return cost_of_input(((const GatherPath *)path)->subpath) + parallel_setup_cost;
    /* The planner does not divide the cost of pages among workers, although they share that work.
     */
    return Max(0, path->total_cost - path->rows * path->pathtarget->cost.per_tuple) /
           (1 + path->parallel_workers / 2.0);
}

static skgraph_prices prices_of(const Path *path, const skgraph_ordered_scans *sum,
                                const Path *sort) {
    Cost above = Max(0, path->total_cost - path->startup_cost - sum->run);

    return (skgraph_prices){
        .allowance = ALLOWED_SHARE * cost_of_input(sort),
        .first_row = path->startup_cost,
        .per_row = OPERATORS_PER_ROW * cpu_operator_cost +
                   (above + sum->filters + DISTANCES_PER_ROW * sum->distances) / sum->rows,
        .rank_rest = sum->rows * OPERATORS_PER_RANKED_ROW * cpu_operator_cost + sum->distances};
}

/* Among its columns, or -1. */
static int find_distance(const Path *scan) {
    EquivalenceClass *distance = linitial_node(PathKey, scan->pathkeys)->pk_eclass;
    ListCell *cell;

    foreach (cell, scan->pathtarget->exprs)
        if (exprType(lfirst(cell)) == FLOAT8OID &&
            find_ec_member_matching_expr(distance, lfirst(cell), scan->parent->relids))
            return foreach_current_index(cell);
    return -1;
}

/* A Limit tells a sort below it how many rows it needs, but not through a custom node. */
static List *bound_terms_of(const Query *query) {
    List *terms = list_make1(query->limitCount);

    if (query->limitOffset)
        terms = lappend(terms, query->limitOffset);
    if (!query->limitCount || query->limitOption == LIMIT_OPTION_WITH_TIES || query->rowMarks ||
        query->hasTargetSRFs || query->hasWindowFuncs || query->distinctClause ||
        query->groupClause || query->hasAggs || contain_volatile_functions((Node *)terms) ||
        contain_subplans((Node *)terms))
        return NIL;
    terms = copyObjectImpl(terms);
    fix_opfuncids((Node *)terms);
    return terms;
}

/*
 * The scan's columns are followed by one for each scanned table, which stays empty. The planner
 * renumbers the tables there as it does in the scans, and so the node can find those.
 */
static Plan *make_plan(PlannerInfo *root, RelOptInfo *rows, CustomPath *path, List *target_list,
                       List *clauses, List *children) {
    CustomScan *plan = makeNode(CustomScan);
    List *columns = make_tlist_from_pathtarget(((Path *)linitial(path->custom_paths))->pathtarget);
    ListCell *cell;

    foreach (cell, (List *)list_nth(path->custom_private, SCANNED_TABLES)) {
        Var *table = makeVar(lfirst_int(cell), TableOidAttributeNumber, OIDOID, -1, InvalidOid, 0);

        columns =
            lappend(columns, makeTargetEntry((Expr *)table, (AttrNumber)(list_length(columns) + 1),
                                             NULL, true));
    }
    /* These come in the order that security asks for. */
    foreach (cell, clauses)
        if (list_member_ptr(list_nth(path->custom_private, FILTERS), lfirst(cell)))
            plan->scan.plan.qual =
                lappend(plan->scan.plan.qual, lfirst_node(RestrictInfo, cell)->clause);
    plan->scan.plan.targetlist = target_list;
    plan->custom_scan_tlist = copyObjectImpl(columns);
    plan->custom_plans = children;
    plan->custom_private = list_nth(path->custom_private, FOR_EXECUTOR);
    plan->methods = &skgraph_fallback_methods;
    return (Plan *)plan;
}

static Cost cost_of_sorting(PlannerInfo *root, const Path *sort, double rows) {
    Path input = {.parent = sort->parent, .pathtarget = sort->pathtarget, .rows = rows};

    return skgraph_make_sort(root, &input, sort->pathkeys)->total_cost;
}

Path *skgraph_make_fallback(PlannerInfo *root, const Path *replaced, skgraph_fallback_parts parts) {
    static const CustomPathMethods methods = {.CustomName = "skgraph fallback",
                                              .PlanCustomPath = make_plan};
    skgraph_ordered_scans scans = skgraph_find_ordered_scans(root, &parts.scan);
    skgraph_prices prices = prices_of(parts.scan, &scans, parts.sort);
    List *bound_terms = parts.is_whole_query ? bound_terms_of(root->parse) : NIL, *tables = NIL;
    Path *driver = skgraph_find_driver(parts.sort, cost_of_input(parts.sort), &prices);
    int distance = find_distance(parts.scan);
    CustomPath *path = makeNode(CustomPath);
    ListCell *cell;

    if (parts.scan->total_cost <= HARMLESS_RATIO * cost_of_input(parts.sort) || distance < 0 ||
        !equal(parts.scan->pathtarget->exprs, parts.sort->pathtarget->exprs))
        return NULL;
    if (!parts.is_whole_query)
        prices.if_all_pass = ALLOWED_SHARE * cost_of_sorting(root, parts.sort, scans.rows);
    foreach (cell, scans.places)
        tables = lappend_int(tables,
                             (int)skgraph_scan_under(*(Path **)lfirst(cell))->path.parent->relid);
    path->path = *replaced;
    path->path.type = T_CustomPath;
    path->path.pathtype = T_CustomScan;
    path->path.pathkeys = parts.sort->pathkeys;
    path->path.parallel_safe &= parts.sort->parallel_safe && (!driver || driver->parallel_safe);
    path->custom_paths = list_make2(parts.scan, parts.sort);
    if (driver)
        path->custom_paths = lappend(path->custom_paths, driver);
    path->custom_private =
        list_make3(skgraph_fallback_private(distance, bound_terms, prices), tables, parts.filters);
    path->methods = &methods;
    return (Path *)path;
}

Path *skgraph_make_sort(PlannerInfo *root, Path *input, List *pathkeys) {
    return (Path *)create_sort_path(root, input->parent, input, pathkeys, -1);
}
