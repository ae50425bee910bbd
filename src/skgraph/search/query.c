/* What a scan looks for, and the test of rows against it: by sketch first, then exactly. */
#include "skgraph/search/query.h"

#include <math.h>

#include "miscadmin.h"

#include "pg/bitsignature/within.h"
#include "skgraph/storage/cluster.h"
#include "skgraph/storage/slots.h"

#define PREFETCH_AHEAD 8

static void add_key(skgraph_query *query, rbir_value value, double radius) {
    const skgraph_layout *layout = skgraph_layout_of(value.scheme->number);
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
    layout->sketcher->sketch(value.bytes, key->sketch);
    layout->sketcher->prepare(value.bytes, key->prepared);
}

static void parse_order(skgraph_query *query, IndexScanDesc scan) {
    for (int i = 0; i < scan->numberOfOrderBys; i++) {
        rbir_value value;

        if (scan->orderByData[i].sk_flags & SK_ISNULL)
            continue;
        value = rbir_value_of(scan->orderByData[i].sk_argument);
        if (!query->is_ordered) {
            query->is_ordered = true;
            query->order_column = i;
            add_key(query, value, INFINITY);
            continue;
        }
        /* With columns of two schemes, no row has both distances. */
        query->has_later_columns = value.scheme == query->keys[0].layout->scheme;
        if (!query->has_later_columns)
            return;
    }
}

skgraph_query *skgraph_parse_query(IndexScanDesc scan) {
    skgraph_query *query =
        palloc0(offsetof(skgraph_query, keys) + (scan->numberOfKeys + 1) * sizeof(skgraph_key));

    parse_order(query, scan);
    for (int i = 0; i < scan->numberOfKeys; i++) {
        rbir_ball ball;

        if ((scan->keyData[i].sk_flags & SK_ISNULL) ||
            !rbir_ball_of(scan->keyData[i].sk_argument, &ball))
            query->is_unsatisfiable = true;
        else
            add_key(query, ball.center, ball.radius);
    }
    return query;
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
                        skgraph_candidate *candidates) {
    const skgraph_layout *layout = query->keys[0].layout;
    const skgraph_row *rows = skgraph_rows_in(page, layout);
    rbir_sketch_run run = {skgraph_head_in(page, layout, 0), skgraph_tail_in(page, layout, 0),
                           (int)((const skgraph_header *)page)->count,
                           upcoming ? upcoming + sizeof(skgraph_sketch_page) : NULL,
                           layout->late_heads_at - (int)sizeof(skgraph_sketch_page)};
    rbir_candidate listed[RBIR_MAX_SKETCH_RUN], others[RBIR_MAX_SKETCH_RUN];
    int count = layout->sketcher->filter(query->keys[0].prepared, &run, limit, listed);

    for (int i = 1; i < query->key_count && count > 0; i++) {
        const skgraph_key *key = &query->keys[i];

        count = intersect(listed, count, others,
                          layout->sketcher->filter(key->prepared, &run, key->radius, others));
    }
    for (int i = 0; i < count; i++)
        candidates[i] = (skgraph_candidate){listed[i].bound, rows[listed[i].row]};
    return count;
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

int skgraph_refine(skgraph_index *index, const skgraph_query *query,
                   const skgraph_candidate *candidates, int count, skgraph_match *matches) {
    const skgraph_layout *layout = query->keys[0].layout;
    int found = 0, prefetched = 0;

    for (int i = 0; i < count;) {
        BlockNumber block = candidates[i].row.block;
        Buffer buffer;

        CHECK_FOR_INTERRUPTS();
        for (; prefetched < Min(count, i + PREFETCH_AHEAD); prefetched++)
            skgraph_prefetch(index, candidates[prefetched].row.block,
                             skgraph_slot_offset(layout, candidates[prefetched].row.slot),
                             layout->slot_bytes);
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
