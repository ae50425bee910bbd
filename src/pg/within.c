/* emd_within, and its translation into an index condition. */
#include "pg/within.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_amop.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/pathnodes.h"
#include "optimizer/optimizer.h"
#include "utils/catcache.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

/* As in emd(a, b) <= radius: the server sorts NaN above every number. */
static double radius_of(Datum datum) {
    return isnan(DatumGetFloat8(datum)) ? INFINITY : DatumGetFloat8(datum);
}

PG_FUNCTION_INFO_V1(emd_within);
Datum emd_within(PG_FUNCTION_ARGS) {
    rbir_value a = PG_GETARG_SIGNATURE(0), b = PG_GETARG_SIGNATURE(1);

    PG_RETURN_BOOL(rbir_distance(a, b) <= radius_of(PG_GETARG_DATUM(2)));
}

bool rbir_ball_of(Datum datum, rbir_ball *ball) {
    HeapTupleHeader tuple = DatumGetHeapTupleHeader(datum);
    bool lacks_center, lacks_radius;
    Datum center = GetAttributeByNum(tuple, 1, &lacks_center);
    Datum radius = GetAttributeByNum(tuple, 2, &lacks_radius);

    if (lacks_center || lacks_radius)
        return false;
    *ball = (rbir_ball){rbir_value_of(center), radius_of(radius)};
    return true;
}

/*
 * True for a signature of another scheme. That leaves the error to emd_within, which stays in the
 * plan as a filter and so runs after the query's cheaper ones, with or without an index.
 */
PG_FUNCTION_INFO_V1(bitsignature_may_be_within);
Datum bitsignature_may_be_within(PG_FUNCTION_ARGS) {
    rbir_value value = PG_GETARG_SIGNATURE(0);
    rbir_ball ball;

    if (!rbir_ball_of(PG_GETARG_DATUM(1), &ball))
        PG_RETURN_NULL();
    PG_RETURN_BOOL(value.scheme != ball.center.scheme ||
                   value.scheme->distance(value.bytes, ball.center.bytes) <= ball.radius);
}

static Expr *make_ball(Oid type, Expr *center, Expr *radius) {
    RowExpr *row = makeNode(RowExpr);

    row->args = list_make2(center, radius);
    row->row_typeid = type;
    row->row_format = COERCE_EXPLICIT_CAST;
    row->location = -1;
    return (Expr *)row;
}

/* Takes <~ from the index's own family, if it is there, wherever the extension is installed. */
static List *make_index_condition(SupportRequestIndexCondition *request) {
    List *arguments = castNode(FuncExpr, request->node)->args;
    List *conditions = NIL;
    Expr *center, *radius;
    CatCList *members;

    if (request->indexarg > 1)
        return NIL;
    center = list_nth(arguments, 1 - request->indexarg);
    radius = lthird(arguments);
    if (!is_pseudo_constant_for_index(request->root, (Node *)center, request->index) ||
        !is_pseudo_constant_for_index(request->root, (Node *)radius, request->index))
        return NIL;

    members = SearchSysCacheList1(AMOPSTRATEGY, ObjectIdGetDatum(request->opfamily));
    for (int i = 0; i < members->n_members; i++) {
        const FormData_pg_amop *member = (Form_pg_amop)GETSTRUCT(&members->members[i]->tuple);

        if (strcmp(get_opname(member->amopopr), "<~") == 0)
            conditions = list_make1(make_opclause(
                member->amopopr, BOOLOID, false, list_nth(arguments, request->indexarg),
                make_ball(member->amoprighttype, center, radius), InvalidOid, InvalidOid));
    }
    ReleaseCatCacheList(members);
    request->lossy = true;
    return conditions;
}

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
    PG_RETURN_POINTER(NULL);
}
