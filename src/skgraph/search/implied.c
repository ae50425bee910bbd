/* Index conditions that a query's filters imply. */
#include "skgraph/search/implied.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "pg/planner/support.h"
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
static Expr *imply_equality(const IndexPath *path, Expr *clause, int *column) {
    IndexOptInfo *index = path->indexinfo;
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
static Expr *imply_array(const IndexPath *path, Expr *clause, int *column) {
    const ScalarArrayOpExpr *test = (const ScalarArrayOpExpr *)clause;
    IndexOptInfo *index = path->indexinfo;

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

static bool is_matched(const IndexPath *path, const RestrictInfo *filter) {
    ListCell *cell;

    foreach (cell, path->indexclauses)
        if (lfirst_node(IndexClause, cell)->rinfo == filter)
            return true;
    return false;
}

void skgraph_add_implied_clauses(PlannerInfo *root, IndexPath *path) {
    ListCell *cell;

    foreach (cell, path->indexinfo->indrestrictinfo) {
        RestrictInfo *filter = lfirst_node(RestrictInfo, cell);
        IndexClause *clause;
        Expr *condition;
        int column = 0;

        if (filter->pseudoconstant || is_matched(path, filter) ||
            !restriction_is_securely_promotable(filter, path->indexinfo->rel))
            continue;
        condition = imply_radius(path, filter->clause, &column);
        condition = condition ? condition : imply_equality(path, filter->clause, &column);
        condition = condition ? condition : imply_array(path, filter->clause, &column);
        if (!condition)
            continue;
        clause = makeNode(IndexClause);
        clause->rinfo = filter;
        clause->indexquals = list_make1(make_simple_restrictinfo(root, condition));
        clause->lossy = true;
        clause->indexcol = (AttrNumber)column;
        /* Other paths share the list. */
        path->indexclauses = lappend(list_copy(path->indexclauses), clause);
    }
}
