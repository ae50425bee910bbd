/* The support function, through which the planner asks about emd_within and <->. */
#include "pg/planner/support.h"

#include "access/htup_details.h"
#include "catalog/pg_amop.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "utils/catcache.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/planner/cost.h"
#include "pg/planner/selectivity.h"

static Expr *make_ball(Oid type, Expr *center, Expr *radius) {
    RowExpr *row = makeNode(RowExpr);

    row->args = list_make2(center, radius);
    row->row_typeid = type;
    row->row_format = COERCE_EXPLICIT_CAST;
    row->location = -1;
    return (Expr *)row;
}

/* Takes <~ from the index's own family, if it is there, wherever the extension is installed. */
Expr *rbir_make_within_condition(Oid family, Expr *column, Expr *center, Expr *radius) {
    CatCList *members = SearchSysCacheList1(AMOPSTRATEGY, ObjectIdGetDatum(family));
    Expr *condition = NULL;

    for (int i = 0; i < members->n_members; i++) {
        const FormData_pg_amop *member = (Form_pg_amop)GETSTRUCT(&members->members[i]->tuple);

        if (strcmp(get_opname(member->amopopr), "<~") == 0)
            condition = make_opclause(member->amopopr, BOOLOID, false, column,
                                      make_ball(member->amoprighttype, center, radius), InvalidOid,
                                      InvalidOid);
    }
    ReleaseCatCacheList(members);
    return condition;
}

static List *make_index_condition(SupportRequestIndexCondition *request) {
    List *arguments = castNode(FuncExpr, request->node)->args;
    Expr *center, *radius, *condition;

    if (request->indexarg > 1)
        return NIL;
    center = list_nth(arguments, 1 - request->indexarg);
    radius = lthird(arguments);
    if (!is_pseudo_constant_for_index(request->root, (Node *)center, request->index) ||
        !is_pseudo_constant_for_index(request->root, (Node *)radius, request->index))
        return NIL;
    condition = rbir_make_within_condition(request->opfamily,
                                           list_nth(arguments, request->indexarg), center, radius);
    request->lossy = true;
    return condition ? list_make1(condition) : NIL;
}

/* Of <->, which is no condition, only the cost is asked. */
PG_FUNCTION_INFO_V1(emd_within_support);
Datum emd_within_support(PG_FUNCTION_ARGS) {
    Node *request = (Node *)PG_GETARG_POINTER(0);

    if (IsA(request, SupportRequestSelectivity)) {
        SupportRequestSelectivity *estimate = (SupportRequestSelectivity *)request;

        estimate->selectivity = rbir_estimate_within(estimate);
        PG_RETURN_POINTER(estimate);
    }
    if (IsA(request, SupportRequestIndexCondition))
        PG_RETURN_POINTER(make_index_condition((SupportRequestIndexCondition *)request));
    if (IsA(request, SupportRequestCost)) {
        SupportRequestCost *cost = (SupportRequestCost *)request;

        cost->startup = 0;
        cost->per_tuple = rbir_distance_cost(cost->root, cost->node);
        PG_RETURN_POINTER(cost);
    }
    PG_RETURN_POINTER(NULL);
}
