/* The executor's node "skgraph fallback". */
#include "skgraph/plan/fallback.h"

#include "catalog/pg_type.h"
#include "common/int.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "pg/compat.h"

#define NAME "skgraph fallback"
#define NO_BOUND (-1)

enum { DISTANCE_COLUMN, BOUND_TERMS, PRICES };

typedef enum stage { NOT_STARTED, SCANNING, SORTING } stage;

typedef struct fallback {
    CustomScanState node;
    PlanState *scan, *sort, *driver; /* the last may be NULL */
    int columns, distance_column;    /* of the first two */
    List *scans;                     /* of IndexScanState: those that set the order */
    List *bound_terms;
    skgraph_budget *budget;

    stage stage;
    int64 bound;
    bool has_started, has_sorted;
    /*
     * The parameters that have ever changed. The children have a hash table each for one subplan,
     * which tells only the first to ask that they are stale. So each is told again after the other
     * ran.
     */
    Bitmapset *changing;
} fallback;

List *skgraph_fallback_private(int distance_column, List *bound_terms, skgraph_prices prices) {
    bytea *bytes = palloc(VARHDRSZ + sizeof prices);

    SET_VARSIZE(bytes, VARHDRSZ + sizeof prices);
    memcpy(VARDATA(bytes), &prices, sizeof prices);
    return list_make3(
        makeInteger(distance_column), bound_terms,
        makeConst(BYTEAOID, -1, InvalidOid, -1, PointerGetDatum(bytes), false, false));
}

/* Adds the scans of the tables that the planner has named after the children's columns. */
static bool find_scans(PlanState *plan, void *context) {
    fallback *self = context;
    const List *columns = ((const CustomScan *)self->node.ss.ps.plan)->custom_scan_tlist;
    ListCell *cell;

    for_each_from(cell, columns, self->columns) {
        const Var *table = castNode(Var, lfirst_node(TargetEntry, cell)->expr);

        if (IsA(plan, IndexScanState) &&
            ((const Scan *)plan->plan)->scanrelid == (Index)table->varno)
            self->scans = lappend(self->scans, plan);
    }
    return planstate_tree_walker(plan, find_scans, self);
}

static void begin(CustomScanState *node, EState *executor, int flags) {
    const CustomScan *plan = (const CustomScan *)node->ss.ps.plan;
    const List *private = plan->custom_private;
    fallback *self = (fallback *)node;
    skgraph_prices prices;
    ListCell *cell;

    foreach (cell, plan->custom_plans)
        node->custom_ps = lappend(node->custom_ps, ExecInitNode(lfirst(cell), executor, flags));
    self->scan = linitial(node->custom_ps);
    self->sort = lsecond(node->custom_ps);
    self->driver = list_length(node->custom_ps) > 2 ? lthird(node->custom_ps) : NULL;
    self->columns = ExecCleanTargetListLength(plan->custom_scan_tlist);
    self->distance_column = intVal(list_nth(private, DISTANCE_COLUMN));
    self->bound_terms = ExecInitExprList(list_nth(private, BOUND_TERMS), &node->ss.ps);
    memcpy(&prices, VARDATA(DatumGetPointer(list_nth_node(Const, private, PRICES)->constvalue)),
           sizeof prices);
    find_scans(self->scan, self);
    self->budget = skgraph_open_budget(prices, self->scans);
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
        budget->passed++;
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

/* A recheck of one changed row must not count as the driver's rows. */
static void start(fallback *self) {
    PlanState *driver = self->node.ss.ps.state->es_epq_active ? NULL : self->driver;

    if (driver && self->has_started) {
        UpdateChangedParamSet(driver, self->changing);
        ExecReScan(driver);
    }
    self->has_started = true;
    self->bound = evaluate_bound(self);
    ExecSetTupleBound(self->bound, self->scan);
    self->stage = SCANNING;
    if (!skgraph_renew_budget(self->budget, driver))
        begin_sort(self);
}

/* The node has promised a virtual slot, whichever child the row is from. */
static TupleTableSlot *next_of_children(fallback *self) {
    TupleTableSlot *row = NULL, *slot = ExecClearTuple(self->node.ss.ss_ScanTupleSlot);

    if (self->stage == NOT_STARTED)
        start(self);
    if (self->stage == SCANNING)
        row = next_scanned(self);
    if (self->stage == SORTING)
        row = next_sorted(self);
    if (TupIsNull(row))
        return slot;
    slot_getsomeattrs(row, self->columns);
    memset(slot->tts_isnull, true, slot->tts_tupleDescriptor->natts * sizeof(bool));
    memcpy(slot->tts_values, row->tts_values, self->columns * sizeof(Datum));
    memcpy(slot->tts_isnull, row->tts_isnull, self->columns * sizeof(bool));
    return ExecStoreVirtualTuple(slot);
}

static TupleTableSlot *next(CustomScanState *node) {
    PlanState *state = &node->ss.ps;

    for (;;) {
        TupleTableSlot *row = next_of_children((fallback *)node);

        if (TupIsNull(row))
            return NULL;
        ResetExprContext(state->ps_ExprContext);
        state->ps_ExprContext->ecxt_scantuple = row;
        if (ExecQual(state->qual, state->ps_ExprContext))
            return state->ps_ProjInfo ? ExecProject(state->ps_ProjInfo) : row;
        InstrCountFiltered1(node, 1);
    }
}

static void rescan(CustomScanState *node) {
    fallback *self = (fallback *)node;

    self->changing = bms_add_members(self->changing, node->ss.ps.chgParam);
    UpdateChangedParamSet(
        self->scan, self->stage == SORTING || self->driver ? self->changing : node->ss.ps.chgParam);
    ResetExprContext(node->ss.ps.ps_ExprContext);
    /* A sort in it decides now, by its bound, whether to keep its rows. */
    ExecSetTupleBound(NO_BOUND, self->scan);
    if (!self->scan->chgParam)
        ExecReScan(self->scan);
    self->stage = NOT_STARTED;
}

static void end(CustomScanState *node) {
    ListCell *cell;

    foreach (cell, node->custom_ps)
        ExecEndNode(lfirst(cell));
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
