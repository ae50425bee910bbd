/* What a scan looks for, and the test of rows against it: by sketch first, then exactly. */
#include "skgraph/search/query.h"

#include <math.h>

#include "miscadmin.h"

#include "pg/within.h"
#include "skgraph/storage/cluster.h"
#include "skgraph/storage/recent.h"
#include "skgraph/storage/slots.h"

#define PREFETCH_AHEAD 8

static void add_probe(skgraph_query *query, rbir_value value, double radius) {
    const skgraph_layout *layout = skgraph_layout_of(value.scheme->number);
    skgraph_probe *probe;

    /* The operator passes every row of another scheme than its own. */
    if (query->probe_count > 0 && layout != query->probes[0].layout)
        return;
    for (int i = 0; i < query->probe_count; i++) {
        if (memcmp(query->probes[i].signature, value.bytes, layout->signature_bytes) == 0) {
            query->probes[i].radius = fmin(query->probes[i].radius, radius);
            return;
        }
    }
    probe = &query->probes[query->probe_count++];
    probe->layout = layout;
    probe->radius = radius;
    probe->prepared = palloc(layout->sketcher->probe_bytes);
    memcpy(probe->signature, value.bytes, layout->signature_bytes);
    layout->sketcher->sketch(value.bytes, probe->sketch);
    layout->sketcher->prepare(value.bytes, probe->prepared);
}

static void parse_order(skgraph_query *query, IndexScanDesc scan) {
    for (int i = 0; i < scan->numberOfOrderBys; i++) {
        rbir_value value;

        if (scan->orderByData[i].sk_flags & SK_ISNULL)
            continue;
        value = rbir_value_of(scan->orderByData[i].sk_argument);
        if (!query->is_ordered) {
            query->is_ordered = true;
            query->order_key = i;
            add_probe(query, value, INFINITY);
            continue;
        }
        /* With keys of two schemes, no row has both distances. */
        query->has_later_keys = value.scheme == query->probes[0].layout->scheme;
        if (!query->has_later_keys)
            return;
    }
}

skgraph_query *skgraph_parse_query(IndexScanDesc scan) {
    skgraph_query *query =
        palloc0(offsetof(skgraph_query, probes) + (scan->numberOfKeys + 1) * sizeof(skgraph_probe));

    parse_order(query, scan);
    for (int i = 0; i < scan->numberOfKeys; i++) {
        rbir_ball ball;

        if ((scan->keyData[i].sk_flags & SK_ISNULL) ||
            !rbir_ball_of(scan->keyData[i].sk_argument, &ball))
            query->is_unsatisfiable = true;
        else
            add_probe(query, ball.center, ball.radius);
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
                        skgraph_prospect *prospects) {
    const skgraph_layout *layout = query->probes[0].layout;
    const skgraph_row *rows = skgraph_rows_in(page, layout);
    rbir_sketch_run run = {skgraph_head_in(page, layout, 0), skgraph_tail_in(page, layout, 0),
                           (int)((const skgraph_header *)page)->count,
                           upcoming ? upcoming + sizeof(skgraph_sketch_page) : NULL,
                           layout->late_heads_at - (int)sizeof(skgraph_sketch_page)};
    rbir_candidate candidates[RBIR_MAX_SKETCH_RUN], others[RBIR_MAX_SKETCH_RUN];
    int count = layout->sketcher->filter(query->probes[0].prepared, &run, limit, candidates);

    for (int i = 1; i < query->probe_count && count > 0; i++) {
        const skgraph_probe *probe = &query->probes[i];

        count = intersect(candidates, count, others,
                          layout->sketcher->filter(probe->prepared, &run, probe->radius, others));
    }
    for (int i = 0; i < count; i++)
        prospects[i] = (skgraph_prospect){candidates[i].bound, rows[candidates[i].row]};
    return count;
}

bool skgraph_is_match(const skgraph_query *query, const uint8 *signature, double *distance) {
    for (int i = query->probe_count - 1; i >= 0; i--) {
        const skgraph_probe *probe = &query->probes[i];

        *distance = probe->layout->scheme->distance(signature, probe->signature);
        if (*distance > probe->radius)
            return false;
    }
    return true;
}

int skgraph_refine(skgraph_index *index, const skgraph_query *query,
                   const skgraph_prospect *prospects, int count, skgraph_match *matches) {
    const skgraph_layout *layout = query->probes[0].layout;
    int found = 0, prefetched = 0;

    for (int i = 0; i < count;) {
        BlockNumber block = prospects[i].row.block;
        Buffer buffer;

        CHECK_FOR_INTERRUPTS();
        for (; prefetched < Min(count, i + PREFETCH_AHEAD); prefetched++)
            skgraph_prefetch(index, prospects[prefetched].row.block,
                             skgraph_slot_offset(layout, prospects[prefetched].row.slot),
                             layout->slot_bytes);
        buffer =
            skgraph_lock(index, block, BUFFER_LOCK_SHARE, SKGRAPH_SIGNATURE_PAGE, layout->number);
        for (; i < count && prospects[i].row.block == block; i++) {
            const skgraph_row *row = &prospects[i].row;
            const uint8 *signature = skgraph_signature_in(rbir_page(buffer), layout, row);

            if (!signature)
                continue;
            /* Closed forms take any bytes; the solver needs valid weights. */
            if (layout->needs_solver)
                skgraph_check_signature(index, layout, block, signature);
            matches[found] = (skgraph_match){.hit.tid = row->tid, .bound = prospects[i].bound};
            found += skgraph_is_match(query, signature, &matches[found].hit.distance);
        }
        UnlockReleaseBuffer(buffer);
    }
    return found;
}
