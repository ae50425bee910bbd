/* Plans a fallback for ordered scans whose rows a filter or a join may reject. */
#include "skgraph/plan/filtered.h"

#include "catalog/pg_class.h"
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

/* The scans may spend this share of what the sort's input costs. */
#define ALLOWED_SHARE 0.4
/* A scan that cannot cost more than this many times the sort needs no fallback. */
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

static bool is_evaluated_once(const PlannerInfo *root, int subplan) {
    ListCell *cell;

    for (; root; root = root->parent_root)
        foreach (cell, root->init_plans)
            if (lfirst_node(SubPlan, cell)->plan_id == subplan)
                return true;
    return false;
}

/* The server makes one plan only of a subquery or a foreign table. */
static bool can_be_read_twice(const RangeTblEntry *from) {
    return (from->rtekind != RTE_SUBQUERY || from->inh) && from->relkind != RELKIND_FOREIGN_TABLE &&
           !from->tablesample && !contain_volatile_functions((Node *)from->securityQuals) &&
           !contain_volatile_functions((Node *)from->functions) &&
           !contain_volatile_functions((Node *)from->values_lists) &&
           !contain_volatile_functions((Node *)from->tablefunc);
}

/* Whether two plans find the same rows, and testing a row twice has no effect. */
static bool is_repeatable(PlannerInfo *root) {
    ListCell *cell;

    for (int i = 1; i < root->simple_rel_array_size; i++)
        if (root->simple_rel_array[i] && !can_be_read_twice(root->simple_rte_array[i]))
            return false;
    foreach (cell, root->glob->subroots) {
        const PlannerInfo *subquery = lfirst(cell);

        if (subquery && contain_volatile_functions((Node *)subquery->parse) &&
            !is_evaluated_once(root, foreach_current_index(cell) + 1))
            return false;
    }
    return !contain_volatile_functions((Node *)root->parse->jointree);
}

/* The cheapest that uses no skgraph scan's order, and that no setting discourages. */
static Path *find_sort(PlannerInfo *root, const RelOptInfo *ordered) {
    ListCell *cell;

    foreach (cell, ordered->pathlist)
        if (scans_of(root, lfirst(cell)).rows == 0)
            return rbir_is_disabled((Path *)lfirst(cell)) ? NULL : lfirst(cell);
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

/* -1 if the target lacks it. */
static int find_distance(const PlannerInfo *root, const PathTarget *target) {
    EquivalenceClass *distance = linitial_node(PathKey, root->sort_pathkeys)->pk_eclass;
    ListCell *cell;

    foreach (cell, target->exprs)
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
        query->hasTargetSRFs || contain_volatile_functions((Node *)terms) ||
        contain_subplans((Node *)terms))
        return NIL;
    return copyObjectImpl(terms);
}

static Plan *make_plan(PlannerInfo *root, RelOptInfo *ordered, CustomPath *path, List *target_list,
                       List *clauses, List *children) {
    CustomScan *plan = makeNode(CustomScan);

    plan->scan.plan.targetlist = target_list;
    plan->custom_scan_tlist = copyObjectImpl(target_list);
    plan->custom_plans = children;
    plan->custom_exprs = bound_terms_of(root->parse);
    plan->custom_private = path->custom_private;
    plan->methods = &skgraph_fallback_methods;
    return (Plan *)plan;
}

static Path *make_path(PlannerInfo *root, RelOptInfo *ordered, Path *scan, Path *sort,
                       skgraph_prices prices) {
    static const CustomPathMethods methods = {.CustomName = "skgraph fallback",
                                              .PlanCustomPath = make_plan};
    int distance = find_distance(root, scan->pathtarget);
    CustomPath *path = makeNode(CustomPath);

    if (distance < 0 || !equal(scan->pathtarget->exprs, sort->pathtarget->exprs))
        return NULL;
    path->path = *scan;
    path->path.type = T_CustomPath;
    path->path.pathtype = T_CustomScan;
    path->path.parent = ordered;
    path->path.pathkeys = root->sort_pathkeys;
    path->path.parallel_safe &= sort->parallel_safe;
    path->custom_paths = list_make2(scan, sort);
    path->custom_private = skgraph_fallback_private(distance, prices);
    path->methods = &methods;
    return (Path *)path;
}

/* The children make some rows twice, so volatile columns are left to a projection above them. */
static Path *make_projected_path(PlannerInfo *root, RelOptInfo *ordered, Path *scan, Path *sort,
                                 skgraph_prices prices) {
    Path *sorted, *path;

    if (!IsA(sort, ProjectionPath))
        return NULL;
    sorted = ((ProjectionPath *)sort)->subpath;
    if (contain_volatile_functions((Node *)sorted->pathtarget->exprs))
        return NULL;
    path = make_path(root, ordered,
                     (Path *)create_projection_path(root, scan->parent, scan, sorted->pathtarget),
                     sorted, prices);
    return path ? (Path *)create_projection_path(root, ordered, path, scan->pathtarget) : NULL;
}

void skgraph_add_fallbacks(PlannerInfo *root, RelOptInfo *ordered) {
    Path *sort = find_sort(root, ordered);
    ListCell *cell;

    foreach (cell, ordered->pathlist) {
        Path *scan = lfirst(cell), *path;
        scans sum = scans_of(root, scan);

        if (!sort || sum.rows == 0 || !sum.are_filtered ||
            scan->total_cost <= HARMLESS_RATIO * sort->total_cost || !is_repeatable(root))
            continue;
        path = contain_volatile_functions((Node *)scan->pathtarget->exprs)
                   ? make_projected_path(root, ordered, scan, sort, prices_of(scan, &sum, sort))
                   : make_path(root, ordered, scan, sort, prices_of(scan, &sum, sort));
        /* Of two paths with equal costs, add_path() would keep the old. */
        if (path)
            lfirst(cell) = path;
    }
}
