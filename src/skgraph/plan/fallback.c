/* The executor's node "skgraph fallback". */
#include "skgraph/plan/fallback.h"

#include "catalog/pg_type.h"
#include "common/int.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"

#define NAME "skgraph fallback"
#define NO_BOUND (-1)

enum { DISTANCE_COLUMN, BOUND_TERMS, ALLOWANCE, PER_ROW, RANK_REST };

typedef enum stage { NOT_STARTED, SCANNING, SORTING } stage;

typedef struct fallback {
    CustomScanState node;
    PlanState *scan, *sort;
    int distance_column;
    List *bound_terms;
    skgraph_budget *budget;

    stage stage;
    int64 bound;
    bool has_sorted;
    /*
     * The parameters that have ever changed. The children have a hash table each for one subplan,
     * which tells only the first to ask that they are stale. So each is told again after the other
     * ran.
     */
    Bitmapset *changing;
} fallback;

static Const *make_cost(Cost cost) {
    return makeConst(FLOAT8OID, -1, InvalidOid, sizeof(Cost), Float8GetDatum(cost), false,
                     FLOAT8PASSBYVAL);
}

static Cost cost_at(const List *private, int place) {
    return DatumGetFloat8(list_nth_node(Const, private, place)->constvalue);
}

List *skgraph_fallback_private(int distance_column, List *bound_terms, skgraph_prices prices) {
    return list_make5(makeInteger(distance_column), bound_terms, make_cost(prices.allowance),
                      make_cost(prices.per_row), make_cost(prices.rank_rest));
}

/* Those that set the plan's order. */
static List *add_scans(List *scans, PlanState *plan) {
    if (IsA(plan, IndexScanState))
        return ((IndexScanState *)plan)->iss_NumOrderByKeys > 0 ? lappend(scans, plan) : scans;
    if (IsA(plan, MergeAppendState))
        for (int i = 0; i < ((MergeAppendState *)plan)->ms_nplans; i++)
            scans = add_scans(scans, ((MergeAppendState *)plan)->mergeplans[i]);
    if (IsA(plan, AppendState) && ((AppendState *)plan)->as_nplans == 1)
        return add_scans(scans, ((AppendState *)plan)->appendplans[0]);
    if ((IsA(plan, NestLoopState) || IsA(plan, IncrementalSortState) || IsA(plan, ResultState)) &&
        outerPlanState(plan))
        return add_scans(scans, outerPlanState(plan));
    return scans;
}

static void begin(CustomScanState *node, EState *executor, int flags) {
    const CustomScan *plan = (const CustomScan *)node->ss.ps.plan;
    const List *private = plan->custom_private;
    fallback *self = (fallback *)node;

    self->scan = ExecInitNode(linitial(plan->custom_plans), executor, flags);
    self->sort = ExecInitNode(lsecond(plan->custom_plans), executor, flags);
    node->custom_ps = list_make2(self->scan, self->sort);
    self->distance_column = intVal(list_nth(private, DISTANCE_COLUMN));
    self->bound_terms = ExecInitExprList(list_nth(private, BOUND_TERMS), &node->ss.ps);
    self->budget =
        skgraph_open_budget((skgraph_prices){cost_at(private, ALLOWANCE), cost_at(private, PER_ROW),
                                             cost_at(private, RANK_REST)},
                            add_scans(NIL, self->scan));
}

static int64 evaluate_bound(const fallback *self) {
    int64 bound = 0;
    ListCell *cell;

    foreach (cell, self->bound_terms) {
        bool is_null;
        Datum term =
            ExecEvalExprSwitchContext(lfirst(cell), self->node.ss.ps.ps_ExprContext, &is_null);

        if (is_null || pg_add_s64_overflow(bound, DatumGetInt64(term), &bound))
            return NO_BOUND;
    }
    return self->bound_terms == NIL ? NO_BOUND : bound;
}

static skgraph_distance distance_in(const fallback *self, TupleTableSlot *row) {
    bool is_null;
    Datum value = slot_getattr(row, self->distance_column + 1, &is_null);

    return (skgraph_distance){is_null ? 0 : DatumGetFloat8(value), is_null};
}

static void begin_sort(fallback *self) {
    const skgraph_budget *budget = self->budget;
    /*
     * The rows that a graph search has missed would count against the bound. Workers keep their
     * first bound through rescans, so theirs must not depend on the rows returned.
     */
    bool is_bounded =
        !budget->is_approximate ||
        (!budget->has_returned && !self->node.ss.ps.state->es_plannedstmt->parallelModeNeeded);

    ExecSetTupleBound(is_bounded ? self->bound : NO_BOUND, self->sort);
    UpdateChangedParamSet(self->sort, self->changing);
    if (self->has_sorted)
        ExecReScan(self->sort);
    self->has_sorted = true;
    self->stage = SORTING;
}

/* After a cut, the first child is complete only up to the last distance returned. */
static TupleTableSlot *next_scanned(fallback *self) {
    skgraph_budget *budget = self->budget;
    TupleTableSlot *row;

    skgraph_resume_budget(budget);
    row = ExecProcNode(self->scan);
    if (budget->has_cut &&
        (TupIsNull(row) || skgraph_is_beyond_returned(budget, distance_in(self, row)))) {
        begin_sort(self);
    } else if (!TupIsNull(row)) {
        budget->last_returned = distance_in(self, row);
        budget->has_returned = true;
    }
    return row;
}

static TupleTableSlot *next_sorted(fallback *self) {
    TupleTableSlot *row;

    do
        row = ExecProcNode(self->sort);
    while (!TupIsNull(row) && !skgraph_is_beyond_returned(self->budget, distance_in(self, row)));
    return row;
}

/* The node has promised a virtual slot, whichever child the row is from. */
static TupleTableSlot *pass_up(CustomScanState *node, TupleTableSlot *row) {
    TupleTableSlot *slot = ExecClearTuple(node->ss.ss_ScanTupleSlot);
    int columns = slot->tts_tupleDescriptor->natts;

    if (TupIsNull(row))
        return slot;
    slot_getsomeattrs(row, columns);
    memcpy(slot->tts_values, row->tts_values, columns * sizeof(Datum));
    memcpy(slot->tts_isnull, row->tts_isnull, columns * sizeof(bool));
    ExecStoreVirtualTuple(slot);
    if (!node->ss.ps.ps_ProjInfo)
        return slot;
    ResetExprContext(node->ss.ps.ps_ExprContext);
    node->ss.ps.ps_ExprContext->ecxt_scantuple = slot;
    return ExecProject(node->ss.ps.ps_ProjInfo);
}

static TupleTableSlot *next(CustomScanState *node) {
    fallback *self = (fallback *)node;
    TupleTableSlot *row = NULL;

    if (self->stage == NOT_STARTED) {
        self->bound = evaluate_bound(self);
        ExecSetTupleBound(self->bound, self->scan);
        skgraph_renew_budget(self->budget);
        self->stage = SCANNING;
    }
    if (self->stage == SCANNING)
        row = next_scanned(self);
    if (self->stage == SORTING)
        row = next_sorted(self);
    return pass_up(node, row);
}

static void rescan(CustomScanState *node) {
    fallback *self = (fallback *)node;

    self->changing = bms_add_members(self->changing, node->ss.ps.chgParam);
    UpdateChangedParamSet(self->scan,
                          self->stage == SORTING ? self->changing : node->ss.ps.chgParam);
    ResetExprContext(node->ss.ps.ps_ExprContext);
    /* A sort in it decides now, by its bound, whether to keep its rows. */
    ExecSetTupleBound(NO_BOUND, self->scan);
    if (!self->scan->chgParam)
        ExecReScan(self->scan);
    self->stage = NOT_STARTED;
}

static void end(CustomScanState *node) {
    ExecEndNode(((fallback *)node)->scan);
    ExecEndNode(((fallback *)node)->sort);
}

static Node *make_state(CustomScan *plan) {
    static const CustomExecMethods methods = {.CustomName = NAME,
                                              .BeginCustomScan = begin,
                                              .ExecCustomScan = next,
                                              .EndCustomScan = end,
                                              .ReScanCustomScan = rescan};
    CustomScanState *node = (CustomScanState *)newNode(sizeof(fallback), T_CustomScanState);

    node->methods = &methods;
    return (Node *)node;
}

const CustomScanMethods skgraph_fallback_methods = {NAME, make_state};
