/* What a scan looks for, and the test of rows against it: by sketch first, then exactly. */
#include "skgraph/search/query.h"

#include <math.h>

#include "miscadmin.h"

#include "pg/bitsignature/within.h"
#include "skgraph/storage/cluster.h"
#include "skgraph/storage/slots.h"

/* A lock waits for the prefetches before it to find their addresses, so they come in bursts. */
#define PREFETCHED_TOGETHER 16
/* Within a greater share of the bits, an ordered search would refine most rows that slices pass. */
#define GREATEST_SLICED_RADIUS 0.4
/* Slices know no filter, but take about this part of the time that all clusters would. */
#define SLICED_PART 4
#define SAMPLED_ROWS 8
/* The sketch pages of so many clusters fill a usual processor's cache. */
#define CACHED_CLUSTERS 4096

static void add_key(skgraph_query *query, const skgraph_index *index, rbir_value value,
                    double radius) {
    const skgraph_layout *layout = skgraph_layout_of(index, value.scheme->number);
    skgraph_key *key;

    /* The operator passes every row of another scheme than its own. */
    if (query->key_count > 0 && layout != query->keys[0].layout)
        return;
    for (int i = 0; i < query->key_count; i++) {
        if (memcmp(query->keys[i].signature, value.bytes, layout->signature_bytes) == 0) {
            query->keys[i].radius = fmin(query->keys[i].radius, radius);
            return;
        }
    }
    key = &query->keys[query->key_count++];
    key->layout = layout;
    key->radius = radius;
    key->prepared = palloc(layout->sketcher->prepared_bytes);
    memcpy(key->signature, value.bytes, layout->signature_bytes);
    layout->sketcher->prepare(value.bytes, key->prepared);
    if (layout->sketcher->locate)
        layout->sketcher->locate(key->prepared, key->sketch);
    else
        layout->sketcher->sketch(value.bytes, key->sketch);
}

static void parse_order(skgraph_query *query, const skgraph_index *index, IndexScanDesc scan) {
    for (int i = 0; i < scan->numberOfOrderBys; i++) {
        rbir_value value;

        if (scan->orderByData[i].sk_flags & SK_ISNULL)
            continue;
        value = rbir_value_of(scan->orderByData[i].sk_argument);
        if (!query->is_ordered) {
            query->is_ordered = true;
            query->order_column = i;
            add_key(query, index, value, INFINITY);
            continue;
        }
        /* With columns of two schemes, no row has both distances. */
        query->has_later_columns = value.scheme == query->keys[0].layout->scheme;
        if (!query->has_later_columns)
            return;
    }
}

static void parse_key(skgraph_query *query, const skgraph_index *index, const ScanKeyData *key) {
    rbir_ball ball;

    if (key->sk_attno - 1 != index->columns.signature) {
        skgraph_condition condition = skgraph_condition_of(index->relation, &index->columns, key);

        query->filter.conditions[query->filter.count++] = condition;
        query->is_unsatisfiable |= condition.range.low > condition.range.high;
    } else if (key->sk_flags & SK_SEARCHNULL) {
        query->takes_signatures = false;
    } else {
        query->takes_nulls = false;
        /* The executor tests an array of balls itself. */
        if (key->sk_flags & (SK_SEARCHNOTNULL | SK_SEARCHARRAY)) {
            query->needs_recheck |= (key->sk_flags & SK_SEARCHARRAY) != 0;
        } else if (key->sk_flags & SK_ISNULL || !rbir_ball_of(key->sk_argument, &ball)) {
            query->is_unsatisfiable = true;
        } else {
            add_key(query, index, ball.center, ball.radius);
            query->has_radius = true;
        }
    }
}

static bool are_slices_faster(const skgraph_query *query, skgraph_index *index) {
    skgraph_selection selection;
    double radius = INFINITY;

    for (int i = 0; i < query->key_count; i++)
        radius = fmin(radius, query->keys[i].radius);
    if (!query->has_radius || !query->keys[0].layout->is_sliced ||
        (query->is_ordered && radius > GREATEST_SLICED_RADIUS))
        return false;
    if (query->filter.count == 0)
        return true;
    selection = skgraph_select(index, &query->filter);
    return radius <= GREATEST_SLICED_RADIUS && selection.count > selection.clusters / SLICED_PART;
}

skgraph_query *skgraph_parse_query(IndexScanDesc scan, skgraph_index *index) {
    skgraph_query *query =
        palloc0(offsetof(skgraph_query, keys) + (scan->numberOfKeys + 1) * sizeof(skgraph_key));

    query->takes_nulls = query->takes_signatures = true;
    query->filter.conditions = palloc(scan->numberOfKeys * sizeof(skgraph_condition));
    parse_order(query, index, scan);
    for (int i = 0; i < scan->numberOfKeys; i++)
        parse_key(query, index, &scan->keyData[i]);
    query->needs_recheck |= query->filter.count > 0;
    query->is_streamed = index->meta.directory_pages > CACHED_CLUSTERS / SKGRAPH_DIRECTORY_FANOUT;
    query->is_within_slices = !query->is_unsatisfiable && are_slices_faster(query, index);
    return query;
}

int skgraph_test_codes(const skgraph_filter *filter, void *page, const skgraph_layout *layout,
                       bool *passes) {
    int count = (int)((const skgraph_header *)page)->count, passing = count;

    memset(passes, true, count);
    for (int i = 0; i < filter->count && passing > 0; i++) {
        const skgraph_condition condition = filter->conditions[i];
        const uint64 *codes = skgraph_codes_in(page, layout, condition.column);

        passing = 0;
        for (int row = 0; row < count; row++) {
            passes[row] &= skgraph_may_pass(&condition, (skgraph_range){codes[row], codes[row]});
            passing += passes[row];
        }
    }
    return passing;
}

static bool does_row_pass(const skgraph_filter *filter, void *page, const skgraph_layout *layout,
                          int row) {
    for (int i = 0; i < filter->count; i++) {
        uint64 code = skgraph_codes_in(page, layout, filter->conditions[i].column)[row];

        if (!skgraph_may_pass(&filter->conditions[i], (skgraph_range){code, code}))
            return false;
    }
    return true;
}

/* If the first rows pass, most do, and it is cheaper to test only those that their sketches leave.
 */
static bool do_first_rows_pass(const skgraph_filter *filter, void *page,
                               const skgraph_layout *layout, int count) {
    for (int row = 0; row < Min(count, SAMPLED_ROWS); row++)
        if (!does_row_pass(filter, page, layout, row))
            return false;
    return true;
}

static void prefetch_codes(const skgraph_filter *filter, const uint8 *page,
                           const skgraph_layout *layout, int rows) {
    const uint64 *codes = skgraph_codes_in((void *)page, layout, filter->conditions[0].column);

    for (int row = 0; row < rows; row += SKGRAPH_CACHE_LINE / sizeof(uint64))
        __builtin_prefetch(codes + row);
    __builtin_prefetch(codes + rows - 1);
}

/* Keeps the candidates that the others list too. Both are in row order. */
static int intersect(rbir_candidate *candidates, int count, const rbir_candidate *others,
                     int other_count) {
    int kept = 0;

    for (int i = 0, j = 0; i < count; i++) {
        while (j < other_count && others[j].row < candidates[i].row)
            j++;
        if (j < other_count && others[j].row == candidates[i].row)
            candidates[kept++] = candidates[i];
    }
    return kept;
}

int skgraph_filter_page(const skgraph_query *query, void *page, const uint8 *upcoming, double limit,
                        skgraph_candidate *candidates, int *passing, float *floor) {
    const skgraph_layout *layout = query->keys[0].layout;
    rbir_sketch_run run = {skgraph_head_in(page, layout, 0),
                           skgraph_tail_in(page, layout, 0),
                           (int)((const skgraph_header *)page)->count,
                           upcoming ? upcoming + sizeof(skgraph_sketch_page) : NULL,
                           layout->late_heads_at - (int)sizeof(skgraph_sketch_page),
                           floor,
                           query->is_streamed && layout->is_packed};
    rbir_candidate listed[RBIR_MAX_SKETCH_RUN], others[RBIR_MAX_SKETCH_RUN];
    const skgraph_filter *filter = &query->filter;
    bool tests_all = filter->count > 0 && !do_first_rows_pass(filter, page, layout, run.count);
    bool passes[RBIR_MAX_SKETCH_RUN];
    int count, kept = 0;

    if (upcoming && filter->count > 0)
        prefetch_codes(filter, upcoming, layout, tests_all ? layout->capacity : SAMPLED_ROWS);
    *passing = tests_all ? skgraph_test_codes(filter, page, layout, passes) : run.count;
    if (*passing == 0)
        return 0;
    count = layout->sketcher->filter(query->keys[0].prepared, &run, limit, listed);
    run.floor = NULL;
    for (int i = 1; i < query->key_count && count > 0; i++) {
        const skgraph_key *key = &query->keys[i];

        count = intersect(listed, count, others,
                          layout->sketcher->filter(key->prepared, &run, key->radius, others));
    }
    for (int i = 0; i < count; i++)
        if (tests_all ? passes[listed[i].row] : does_row_pass(filter, page, layout, listed[i].row))
            candidates[kept++] =
                (skgraph_candidate){listed[i].bound, skgraph_get_row(page, layout, listed[i].row)};
    return kept;
}

bool skgraph_is_match(const skgraph_query *query, const uint8 *signature, double *distance) {
    for (int i = query->key_count - 1; i >= 0; i--) {
        const skgraph_key *key = &query->keys[i];

        *distance = key->layout->scheme->distance(signature, key->signature);
        if (*distance > key->radius)
            return false;
    }
    return true;
}

static void prefetch_slots(const skgraph_index *index, const skgraph_layout *layout,
                           const skgraph_candidate *candidates, int count) {
    for (int i = 0; i < count; i++)
        skgraph_prefetch(index, candidates[i].row.block,
                         skgraph_slot_offset(layout, candidates[i].row.slot), layout->slot_bytes);
}

int skgraph_refine(skgraph_index *index, const skgraph_query *query,
                   const skgraph_candidate *candidates, int count, skgraph_match *matches) {
    const skgraph_layout *layout = query->keys[0].layout;
    int found = 0, prefetched = 0;

    if (layout->sketcher->counts_bits && query->key_count == 1) {
        for (int i = 0; i < count; i++) {
            matches[found] =
                (skgraph_match){{candidates[i].bound, candidates[i].row.tid}, candidates[i].bound};
            found += candidates[i].bound <= query->keys[0].radius;
        }
        return found;
    }
    if (count > 1 && skgraph_is_cold(index))
        for (int i = 0; i < count; i++)
            if (i == 0 || candidates[i].row.block != candidates[i - 1].row.block)
                PrefetchBuffer(index->relation, MAIN_FORKNUM, candidates[i].row.block);
    for (int i = 0; i < count;) {
        BlockNumber block = candidates[i].row.block;
        Buffer buffer;

        CHECK_FOR_INTERRUPTS();
        if (prefetched <= i) {
            prefetched = Min(count, i + PREFETCHED_TOGETHER);
            prefetch_slots(index, layout, candidates + i, prefetched - i);
        }
        buffer =
            skgraph_lock(index, block, BUFFER_LOCK_SHARE, SKGRAPH_SIGNATURE_PAGE, layout->number);
        for (; i < count && candidates[i].row.block == block; i++) {
            const skgraph_row *row = &candidates[i].row;
            const uint8 *signature = skgraph_signature_in(rbir_page(buffer), layout, row);

            if (!signature)
                continue;
            /* Closed forms take any bytes; the solver needs valid weights. */
            if (layout->scheme->uses_solver)
                skgraph_check_signature(index, layout, block, signature);
            matches[found] = (skgraph_match){.hit.tid = row->tid, .bound = candidates[i].bound};
            found += skgraph_is_match(query, signature, &matches[found].hit.distance);
        }
        UnlockReleaseBuffer(buffer);
    }
    return found;
}
