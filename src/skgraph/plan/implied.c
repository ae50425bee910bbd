/* Index conditions that a query's filters imply. */
#include "skgraph/plan/implied.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "pg/planner/support.h"
#include "skgraph/plan/cost.h"
#include "skgraph/storage/codes.h"

/* The side of a comparison of two float8 that is the lesser, or -1. */
static int lesser_side(const Expr *clause) {
    Oid function = is_opclause(clause) ? get_opcode(((const OpExpr *)clause)->opno) : InvalidOid;

    if (function == F_FLOAT8LE || function == F_FLOAT8LT)
        return 0;
    return function == F_FLOAT8GE || function == F_FLOAT8GT ? 1 : -1;
}

static bool is_same_distance(const Node *node, const OpExpr *order) {
    const OpExpr *call = (const OpExpr *)node;

    return is_opclause(node) && call->opno == order->opno &&
           (equal(call->args, order->args) || (equal(linitial(call->args), lsecond(order->args)) &&
                                               equal(lsecond(call->args), linitial(order->args))));
}

/* For a filter "distance <= radius" on the distance that the path is ordered by. */
static Expr *imply_radius(const IndexPath *path, const Expr *clause, int *column) {
    int side = lesser_side(clause);
    const OpExpr *order;
    Expr *radius;

    if (side < 0 || path->indexorderbys == NIL)
        return NULL;
    order = linitial(path->indexorderbys);
    radius = list_nth(((const OpExpr *)clause)->args, 1 - side);
    if (!is_same_distance(list_nth(((const OpExpr *)clause)->args, side), order) ||
        contain_var_clause((Node *)radius) || contain_volatile_functions((Node *)radius))
        return NULL;
    *column = linitial_int(path->indexorderbycols);
    return rbir_make_within_condition(path->indexinfo->opfamily[*column], linitial(order->args),
                                      lsecond(order->args), radius);
}

/* For a filter "flag" or "NOT flag". */
static Expr *imply_equality(IndexOptInfo *index, Expr *clause, int *column) {
    Expr *flag = is_notclause(clause) ? get_notclausearg(clause) : clause;

    for (*column = 0; *column < index->nkeycolumns; ++*column)
        if (index->opcintype[*column] == BOOLOID &&
            match_index_to_operand((Node *)flag, *column, index))
            return make_opclause(
                get_opfamily_member(index->opfamily[*column], BOOLOID, BOOLOID, SKGRAPH_EQUAL),
                BOOLOID, false, flag, (Expr *)makeBoolConst(flag == clause, false), InvalidOid,
                InvalidOid);
    return NULL;
}

/* For a filter "column = ANY (array)", which is its own condition. */
static Expr *imply_array(IndexOptInfo *index, Expr *clause, int *column) {
    const ScalarArrayOpExpr *test = (const ScalarArrayOpExpr *)clause;

    if (!IsA(clause, ScalarArrayOpExpr) || !test->useOr ||
        contain_var_clause(lsecond(test->args)) || contain_volatile_functions(lsecond(test->args)))
        return NULL;
    for (*column = 0; *column < index->nkeycolumns; ++*column)
        if (match_index_to_operand(linitial(test->args), *column, index) &&
            get_op_opfamily_strategy(test->opno, index->opfamily[*column]) >= SKGRAPH_LESS &&
            (!OidIsValid(index->indexcollations[*column]) ||
             index->indexcollations[*column] == test->inputcollid))
            return clause;
    return NULL;
}

/* As lossy clauses. */
static List *implied_clauses(PlannerInfo *root, const IndexPath *path) {
    IndexOptInfo *index = path->indexinfo;
    List *clauses = NIL;
    ListCell *cell;

    foreach (cell, index->indrestrictinfo) {
        RestrictInfo *filter = lfirst_node(RestrictInfo, cell);
        IndexClause *clause;
        Expr *condition;
        int column = 0;

        if (filter->pseudoconstant || skgraph_serves(path, filter) ||
            !restriction_is_securely_promotable(filter, index->rel))
            continue;
        condition = imply_radius(path, filter->clause, &column);
        condition = condition ? condition : imply_equality(index, filter->clause, &column);
        condition = condition ? condition : imply_array(index, filter->clause, &column);
        if (!condition)
            continue;
        clause = makeNode(IndexClause);
        clause->rinfo = filter;
        clause->indexquals = list_make1(make_simple_restrictinfo(root, condition));
        clause->lossy = true;
        clause->indexcol = (AttrNumber)column;
        clauses = lappend(clauses, clause);
    }
    return clauses;
}

/* The scan of this index that the path consists of, directly or through a bitmap, or NULL. */
static IndexPath *scan_in(Path *path, const IndexOptInfo *index) {
    if (IsA(path, BitmapHeapPath))
        path = ((BitmapHeapPath *)path)->bitmapqual;
    return IsA(path, IndexPath) && ((IndexPath *)path)->indexinfo == index ? (IndexPath *)path
                                                                           : NULL;
}

/* A quick test, since making the index's paths again takes time. */
static bool may_imply(IndexOptInfo *index) {
    ListCell *cell;
    int column;

    foreach (cell, index->indrestrictinfo) {
        Expr *clause = lfirst_node(RestrictInfo, cell)->clause;

        if (lesser_side(clause) >= 0 || imply_equality(index, clause, &column) ||
            imply_array(index, clause, &column))
            return true;
    }
    return false;
}

/* Also those that have lost against other paths for lack of their implied conditions. */
static List *scans_of(PlannerInfo *root, RelOptInfo *table, IndexOptInfo *index) {
    List *indexes = table->indexlist, *paths = table->pathlist, *partial = table->partial_pathlist;
    List *scans = NIL, *all;
    ListCell *cell;

    table->indexlist = list_make1(index);
    table->pathlist = table->partial_pathlist = NIL;
    create_index_paths(root, table);
    all = list_concat(table->pathlist, paths);
    foreach (cell, all)
        if (scan_in(lfirst(cell), index))
            scans = list_append_unique_ptr(scans, scan_in(lfirst(cell), index));
    table->indexlist = indexes;
    table->pathlist = paths;
    table->partial_pathlist = partial;
    return scans;
}

/* A scan with parameters from other tables runs at least once for each row of the smallest. */
static double loops_of(const PlannerInfo *root, Relids outer) {
    double loops = 0;

    for (int i = -1; (i = bms_next_member(outer, i)) >= 0;) {
        const RelOptInfo *table = root->simple_rel_array[i];

        if (table && table->rows > 0 && (loops == 0 || table->rows < loops))
            loops = table->rows;
    }
    return Max(loops, 1);
}

static List *without_lacking(PlannerInfo *root, List *paths, const IndexOptInfo *index) {
    ListCell *cell;

    foreach (cell, paths) {
        const IndexPath *scan = scan_in(lfirst(cell), index);

        if (scan && implied_clauses(root, scan) != NIL)
            paths = foreach_delete_current(paths, cell);
    }
    return paths;
}

static void add_completed(PlannerInfo *root, RelOptInfo *table, const IndexPath *lacking) {
    List *implied = implied_clauses(root, lacking);
    Relids outer = PATH_REQ_OUTER(&lacking->path);
    double loops = loops_of(root, outer);
    Path *scan;

    if (implied == NIL)
        return;
    scan = (Path *)create_index_path(
        root, lacking->indexinfo, list_concat_copy(lacking->indexclauses, implied),
        lacking->indexorderbys, lacking->indexorderbycols, lacking->path.pathkeys,
        lacking->indexscandir, false, outer, loops, false);
    add_path(table, scan);
    add_path(table, (Path *)create_bitmap_heap_path(root, table, scan, outer, loops, 0));
    if (table->consider_parallel && !outer)
        create_partial_bitmap_paths(root, table, scan);
}

void skgraph_add_implied_conditions(PlannerInfo *root, RelOptInfo *table) {
    ListCell *each_index, *each_scan;

    foreach (each_index, table->indexlist) {
        IndexOptInfo *index = lfirst_node(IndexOptInfo, each_index);
        List *scans;

        if (!skgraph_is_own(index) || !may_imply(index))
            continue;
        scans = scans_of(root, table, index);
        table->pathlist = without_lacking(root, table->pathlist, index);
        table->partial_pathlist = without_lacking(root, table->partial_pathlist, index);
        foreach (each_scan, scans)
            add_completed(root, table, lfirst(each_scan));
    }
}
