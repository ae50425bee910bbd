/* Plans a fallback for ordered scans whose rows a filter or a join may reject. */
#include "skgraph/plan/filtered.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"

#include "pg/compat.h"
#include "pg/planner/cost.h"
#include "skgraph/plan/cost.h"
#include "skgraph/plan/fallback.h"
#include "skgraph/plan/repeatable.h"

/* The scans may spend this share of what the sort's input costs. */
#define ALLOWED_SHARE 0.4
/* A scan that cannot cost more than this many times that input needs no fallback. */
#define HARMLESS_RATIO 2
/* A row under a LIMIT, besides its pages, and one that is ranked with all the rest. */
#define OPERATORS_PER_ROW 100
#define DISTANCES_PER_ROW 4
#define OPERATORS_PER_RANKED_ROW 100

/* Sums over the skgraph scans that set a path's order. */
typedef struct scans {
    bool are_filtered;
    double rows;
    Cost run, filters, distances;
} scans;

static void add_scan(scans *sum, PlannerInfo *root, const IndexPath *path) {
    const RelOptInfo *table = path->indexinfo->rel;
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

/* Goes where add_scans() of fallback.c will. */
static void add_scans(scans *sum, PlannerInfo *root, const Path *path) {
    ListCell *cell;

    if (IsA(path, IndexPath)) {
        const IndexPath *scan = (const IndexPath *)path;

        if (scan->indexorderbys != NIL && skgraph_is_own(scan->indexinfo))
            add_scan(sum, root, scan);
    } else if (IsA(path, ProjectionPath)) {
        add_scans(sum, root, ((const ProjectionPath *)path)->subpath);
    } else if (IsA(path, IncrementalSortPath)) {
        add_scans(sum, root, ((const SortPath *)path)->subpath);
    } else if (IsA(path, NestPath)) {
        sum->are_filtered |= may_reject((const JoinPath *)path);
        add_scans(sum, root, ((const JoinPath *)path)->outerjoinpath);
    } else if (IsA(path, MergeAppendPath)) {
        foreach (cell, ((const MergeAppendPath *)path)->subpaths)
            add_scans(sum, root, lfirst(cell));
    } else if (IsA(path, AppendPath) && list_length(((const AppendPath *)path)->subpaths) == 1) {
        add_scans(sum, root, linitial(((const AppendPath *)path)->subpaths));
    }
}

static scans scans_of(PlannerInfo *root, const Path *path) {
    scans sum = {0};

    add_scans(&sum, root, path);
    return sum;
}

/* Of those that use no skgraph scan's order, or NULL. */
static Path *cheapest_other(PlannerInfo *root, const RelOptInfo *rows) {
    ListCell *cell;

    foreach (cell, rows->pathlist)
        if (scans_of(root, lfirst(cell)).rows == 0)
            return lfirst(cell);
    return NULL;
}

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

static skgraph_prices prices_of(const Path *path, const scans *sum, const Path *sort) {
    Cost above = Max(0, path->total_cost - path->startup_cost - sum->run);

    return (skgraph_prices){
        .allowance = ALLOWED_SHARE * cost_of_input(sort),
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
            find_ec_member_matching_expr(distance, lfirst(cell), NULL))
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
        contain_volatile_functions((Node *)terms) || contain_subplans((Node *)terms))
        return NIL;
    terms = copyObjectImpl(terms);
    fix_opfuncids((Node *)terms);
    return terms;
}

static Plan *make_plan(PlannerInfo *root, RelOptInfo *rows, CustomPath *path, List *target_list,
                       List *clauses, List *children) {
    CustomScan *plan = makeNode(CustomScan);

    plan->scan.plan.targetlist = target_list;
    plan->custom_scan_tlist = copyObjectImpl(target_list);
    plan->custom_plans = children;
    plan->custom_private = path->custom_private;
    plan->methods = &skgraph_fallback_methods;
    return (Plan *)plan;
}

static Path *make_path(const PlannerInfo *root, Path *scan, Path *sort, skgraph_prices prices) {
    static const CustomPathMethods methods = {.CustomName = "skgraph fallback",
                                              .PlanCustomPath = make_plan};
    int distance = find_distance(scan);
    CustomPath *path = makeNode(CustomPath);

    if (distance < 0 || !equal(scan->pathtarget->exprs, sort->pathtarget->exprs))
        return NULL;
    path->path = *scan;
    path->path.type = T_CustomPath;
    path->path.pathtype = T_CustomScan;
    path->path.pathkeys = sort->pathkeys;
    path->path.parallel_safe &= sort->parallel_safe;
    path->custom_paths = list_make2(scan, sort);
    path->custom_private = skgraph_fallback_private(distance, bound_terms_of(root->parse), prices);
    path->methods = &methods;
    return (Path *)path;
}

/* The children make some rows twice, so volatile columns are left to a projection above them. */
static Path *make_projected_path(PlannerInfo *root, Path *scan, Path *sort, skgraph_prices prices) {
    Path *sorted, *path;

    if (!IsA(sort, ProjectionPath))
        return NULL;
    sorted = ((ProjectionPath *)sort)->subpath;
    if (contain_volatile_functions((Node *)sorted->pathtarget->exprs))
        return NULL;
    path = make_path(root,
                     (Path *)create_projection_path(root, scan->parent, scan, sorted->pathtarget),
                     sorted, prices);
    return path ? (Path *)create_projection_path(root, path->parent, path, scan->pathtarget) : NULL;
}

/* The scan itself if it needs no fallback, or can have none. */
static Path *with_fallback(PlannerInfo *root, Path *scan, const scans *sum, Path *sort) {
    Path *path;

    if (!sort || rbir_is_disabled(sort) ||
        scan->total_cost <= HARMLESS_RATIO * cost_of_input(sort) || !skgraph_is_repeatable(root))
        return scan;
    path = contain_volatile_functions((Node *)scan->pathtarget->exprs)
               ? make_projected_path(root, scan, sort, prices_of(scan, sum, sort))
               : make_path(root, scan, sort, prices_of(scan, sum, sort));
    return path ? path : scan;
}

void skgraph_add_fallbacks(PlannerInfo *root, RelOptInfo *ordered) {
    Path *sort = cheapest_other(root, ordered);
    ListCell *cell;

    foreach (cell, ordered->pathlist) {
        scans sum = scans_of(root, lfirst(cell));

        /* Of two paths with equal costs, add_path() would keep the old. */
        if (sum.rows > 0 && sum.are_filtered)
            lfirst(cell) = with_fallback(root, lfirst(cell), &sum, sort);
    }
}

/* Where the path has the input whose order it relies on, or NULL. */
static Path **ordered_input_of(Path *path) {
    if (IsA(path, WindowAggPath))
        return &((WindowAggPath *)path)->subpath;
    if (IsA(path, UpperUniquePath))
        return &((UpperUniquePath *)path)->subpath;
    return IsA(path, IncrementalSortPath) ? &((SortPath *)path)->subpath : NULL;
}

void skgraph_add_fallbacks_below(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output) {
    Path *other = cheapest_other(root, input);
    ListCell *cell;

    foreach (cell, output->pathlist) {
        Path **scan = ordered_input_of(lfirst(cell));
        scans sum;

        while (scan && (*scan)->parent != input)
            scan = ordered_input_of(*scan);
        if (!scan || !other || (*scan)->pathkeys == NIL)
            continue;
        sum = scans_of(root, *scan);
        if (sum.rows > 0 && sum.are_filtered)
            *scan =
                with_fallback(root, *scan, &sum,
                              (Path *)create_sort_path(root, input, other, (*scan)->pathkeys, -1));
    }
}
