/* What a distance costs, which depends on its scheme. */
#include "pg/planner/cost.h"

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/signature.h"

#define NANOSECONDS_PER_OPERATOR 4
/* Dearer than a plain filter, which so runs first and may exclude rows of other schemes. */
#define LEAST_OPERATORS 5

static bool is_known(const Node *node) {
    return IsA(node, Const) && !((const Const *)node)->constisnull;
}

/* Functions that make signatures take the scheme's name last, or are named for it. */
static const rbir_scheme *scheme_of_call(const FuncExpr *call) {
    const Node *last = call->args ? llast(call->args) : NULL;
    const char *function = get_func_name(call->funcid);
    const text *name;

    if (function &&
        (strcmp(function, "color_signature") == 0 || strcmp(function, "subject_colors") == 0))
        return &rbir_color_scheme;
    if (!last || !is_known(last) || exprType(last) != TEXTOID)
        return NULL;
    name = DatumGetTextPP(((const Const *)last)->constvalue);
    return rbir_scheme_by_name(VARDATA_ANY(name), VARSIZE_ANY_EXHDR(name));
}

static const rbir_scheme *scheme_of_expression(const Node *node) {
    const rbir_scheme *declared = rbir_scheme_by_number(exprTypmod(node));

    if (is_known(node))
        return rbir_value_of(((const Const *)node)->constvalue).scheme;
    return !declared && IsA(node, FuncExpr) ? scheme_of_call((const FuncExpr *)node) : declared;
}

static const rbir_scheme *scheme_in_statistic(HeapTuple statistics, int kind) {
    const rbir_scheme *scheme = NULL;
    AttStatsSlot slot;

    if (get_attstatsslot(&slot, statistics, kind, InvalidOid, ATTSTATSSLOT_VALUES) &&
        slot.nvalues > 0)
        scheme = rbir_value_of(slot.values[slot.nvalues / 2]).scheme;
    free_attstatsslot(&slot);
    return scheme;
}

static bool is_width_of_slow_scheme(int32 width) {
    for (int number = 1; number <= RBIR_LAST_SCHEME; number++)
        if (rbir_schemes[number]->uses_solver &&
            width == VARHDRSZ + 1 + rbir_schemes[number]->bytes)
            return true;
    return false;
}

/* Costs are wanted before examine_variable() can work. Reading a sample is slow, so seldom do. */
static const rbir_scheme *scheme_of_column(const PlannerInfo *root, const Node *node) {
    const Var *column = (const Var *)node;
    const rbir_scheme *scheme = NULL;
    const RangeTblEntry *table;
    HeapTuple statistics;

    if (!root || !IsA(node, Var) || column->varlevelsup > 0 || column->varno < 1 ||
        column->varno > list_length(root->parse->rtable))
        return NULL;
    table = rt_fetch(column->varno, root->parse->rtable);
    if (table->rtekind != RTE_RELATION ||
        get_atttype(table->relid, column->varattno) != column->vartype)
        return NULL;
    statistics = SearchSysCache3(STATRELATTINH, ObjectIdGetDatum(table->relid),
                                 Int16GetDatum(column->varattno), BoolGetDatum(table->inh));
    if (!HeapTupleIsValid(statistics))
        return NULL;
    if (is_width_of_slow_scheme(((Form_pg_statistic)GETSTRUCT(statistics))->stawidth)) {
        scheme = scheme_in_statistic(statistics, STATISTIC_KIND_HISTOGRAM);
        if (!scheme)
            scheme = scheme_in_statistic(statistics, STATISTIC_KIND_MCV);
    }
    ReleaseSysCache(statistics);
    return scheme;
}

/* The solver's time goes with the bins in use: about half in a photo, and few for one color. */
static double part_of_usual_work(const Node *argument) {
    int32_t weights[RBIR_MAX_BINS];
    rbir_value value;
    rbir_facet last;
    int bins, used = 0;

    if (!is_known(argument))
        return 1;
    value = rbir_value_of(((const Const *)argument)->constvalue);
    last = value.scheme->facet(value.scheme->facet_count - 1);
    bins = last.first_bin + last.bins;
    value.scheme->weights(value.bytes, weights);
    for (int bin = 0; bin < bins; bin++)
        used += weights[bin] > 0;
    return Min(1, 2.0 * used / bins);
}

static double operators_for(const PlannerInfo *root, const Node *a, const Node *b) {
    const rbir_scheme *scheme = scheme_of_expression(b);
    double operators;

    scheme = scheme ? scheme : scheme_of_expression(a);
    scheme = scheme ? scheme : scheme_of_column(root, a);
    scheme = scheme ? scheme : scheme_of_column(root, b);
    if (!scheme)
        return 0;
    operators = (double)scheme->distance_nanoseconds / NANOSECONDS_PER_OPERATOR;
    return scheme->uses_solver ? operators * part_of_usual_work(a) * part_of_usual_work(b)
                               : operators;
}

Cost rbir_distance_cost(PlannerInfo *root, Node *call) {
    List *arguments = NIL;
    double operators = 0;

    if (is_opclause(call))
        arguments = ((OpExpr *)call)->args;
    else if (is_funcclause(call))
        arguments = ((FuncExpr *)call)->args;
    if (list_length(arguments) >= 2 &&
        exprType(linitial(arguments)) == exprType(lsecond(arguments)))
        operators = operators_for(root, linitial(arguments), lsecond(arguments));
    return cpu_operator_cost * Max(operators, LEAST_OPERATORS);
}
