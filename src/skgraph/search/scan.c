/*
 * Index scans. Rows come in three parts: those of other schemes than the query's, those of its
 * scheme, and NULLs.
 *
 * The first part has no distance. The executor applies the query's filters to those rows and then
 * evaluates the distance, which raises the very error that a sequential scan would.
 */
#include "skgraph/search/scan.h"

#include <math.h>

#include "pgstat.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "skgraph/budget.h"
#include "skgraph/options.h"
#include "skgraph/search/rank.h"
#include "skgraph/search/stream.h"

typedef enum scan_part { NOT_STARTED, FOREIGN_ROWS, OWN_ROWS, NULL_ROWS, FINISHED } scan_part;

typedef struct scan_state {
    MemoryContext context; /* all that one pass allocates */
    skgraph_index index;
    const skgraph_query *query;
    int mode;
    skgraph_budget *budget;
    scan_part part;

    /* A part is either ranked or streamed. */
    skgraph_ranking *ranking;
    skgraph_stream *stream;
} scan_state;

IndexScanDesc skgraph_begin_scan(Relation relation, int key_count, int order_count) {
    IndexScanDesc scan = RelationGetIndexScan(relation, key_count, order_count);
    scan_state *state = palloc(sizeof(scan_state));

    state->context =
        AllocSetContextCreate(CurrentMemoryContext, "skgraph scan", ALLOCSET_DEFAULT_SIZES);
    state->ranking = NULL;
    state->stream = NULL;
    state->budget = NULL;
    state->part = NOT_STARTED;
    scan->opaque = state;
    scan->xs_orderbyvals = palloc0(order_count * sizeof(Datum));
    scan->xs_orderbynulls = palloc0(order_count * sizeof(bool));
    return scan;
}

static void end_part(scan_state *state) {
    if (state->ranking)
        skgraph_end_ranking(state->ranking);
    if (state->stream)
        skgraph_end_stream(state->stream);
    state->ranking = NULL;
    state->stream = NULL;
}

void skgraph_rescan(IndexScanDesc scan, ScanKey keys, int key_count, ScanKey orders,
                    int order_count) {
    scan_state *state = scan->opaque;

    end_part(state);
    MemoryContextReset(state->context);
    state->part = NOT_STARTED;
    if (keys && scan->numberOfKeys > 0)
        memmove(scan->keyData, keys, scan->numberOfKeys * sizeof(ScanKeyData));
    if (orders && scan->numberOfOrderBys > 0)
        memmove(scan->orderByData, orders, scan->numberOfOrderBys * sizeof(ScanKeyData));
}

void skgraph_end_scan(IndexScanDesc scan) {
    scan_state *state = scan->opaque;

    end_part(state);
    MemoryContextDelete(state->context);
    pfree(state);
}

static void start(IndexScanDesc scan, scan_state *state) {
    /* No pin keeps VACUUM from a row that the scan has read. Only an MVCC snapshot is safe then. */
    if (!IsMVCCSnapshot(scan->xs_snapshot) || scan->xs_want_itup)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("skgraph supports neither index-only scans nor non-MVCC snapshots"));
    pgstat_count_index_scan(scan->indexRelation);
    rbir_count_index_search(scan);
    skgraph_open(&state->index, scan->indexRelation);
    state->query = skgraph_parse_query(scan, &state->index);
    state->mode = state->query->has_radius ? SKGRAPH_EXACT_SEARCH : skgraph_search;
    state->budget = skgraph_budget_of(scan, state->mode);
}

/* Those of these schemes that the index has. */
static void stream_schemes(scan_state *state, uint32 schemes, bool are_own) {
    for (int scheme = 0; scheme < SKGRAPH_SCHEMES; scheme++)
        if (state->index.meta.first_cluster[scheme] == SKGRAPH_NO_CLUSTER)
            schemes &= ~(1U << scheme);
    if (schemes != 0)
        state->stream = skgraph_begin_stream(&state->index, state->query, schemes, are_own);
}

static void begin_next_part(IndexScanDesc scan, scan_state *state) {
    const uint32 nulls = 1U << SKGRAPH_NULL_SCHEME;
    const skgraph_query *query;
    uint32 own;

    end_part(state);
    if (state->part == NOT_STARTED)
        start(scan, state);
    query = state->query;
    own = query->key_count > 0 ? 1U << query->keys[0].layout->number : 0;
    state->part = query->is_unsatisfiable ? FINISHED : state->part + 1;
    if (state->part < NULL_ROWS && !query->takes_signatures)
        state->part = NULL_ROWS;

    if (state->part == FOREIGN_ROWS)
        stream_schemes(state, ~nulls & ~own & SKGRAPH_ALL_SCHEMES, false);
    else if (state->part == OWN_ROWS && query->is_ordered)
        state->ranking = skgraph_begin_ranking(&state->index, query, state->mode, state->budget);
    else if (state->part == OWN_ROWS)
        stream_schemes(state, own, true);
    else if (state->part == NULL_ROWS && query->takes_nulls &&
             !(query->is_ordered && state->mode == SKGRAPH_PAPER_SEARCH))
        stream_schemes(state, nulls, false);
}

static bool next_in_part(scan_state *state, skgraph_hit *hit) {
    if (state->ranking)
        return skgraph_next_nearest(state->ranking, hit);
    hit->distance = -INFINITY;
    return state->stream && skgraph_next_of_stream(state->stream, &hit->tid);
}

/*
 * The executor settles ties by the later columns. It computes those before it applies any filter,
 * so it is asked to only for rows that have such distances.
 */
static void report_distances(IndexScanDesc scan, const scan_state *state, double distance) {
    const skgraph_query *query = state->query;

    scan->xs_recheckorderby = query->has_later_columns && state->part == OWN_ROWS;
    for (int i = 0; i < scan->numberOfOrderBys; i++) {
        scan->xs_orderbyvals[i] = Float8GetDatum(i == query->order_column ? distance : -INFINITY);
        scan->xs_orderbynulls[i] =
            !query->is_ordered || i < query->order_column || state->part == NULL_ROWS;
    }
}

bool skgraph_get_tuple(IndexScanDesc scan, ScanDirection direction) {
    scan_state *state = scan->opaque;
    MemoryContext caller = MemoryContextSwitchTo(state->context);
    skgraph_hit hit;

    skgraph_charge_executor(state->budget);
    while (state->part != FINISHED && !next_in_part(state, &hit))
        begin_next_part(scan, state);
    MemoryContextSwitchTo(caller);
    if (state->part == FINISHED)
        return false;

    if (!ItemPointerIsValid(&hit.tid) || ItemPointerGetBlockNumber(&hit.tid) == InvalidBlockNumber)
        rbir_report_corruption(scan->indexRelation, "A row points to no table row.");
    scan->xs_heaptid = hit.tid;
    scan->xs_recheck = state->part == FOREIGN_ROWS || state->query->needs_recheck;
    report_distances(scan, state, hit.distance);
    return skgraph_charge_search(state->budget, scan);
}

int64 skgraph_get_bitmap(IndexScanDesc scan, TIDBitmap *bitmap) {
    int64 count = 0;

    for (; skgraph_get_tuple(scan, ForwardScanDirection); count++)
        tbm_add_tuples(bitmap, &scan->xs_heaptid, 1, scan->xs_recheck);
    return count;
}
