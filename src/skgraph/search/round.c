/*
 * One walk of an ordered search.
 *
 * The farthest of the best rows so far is the limit: a cluster or row whose lower bound exceeds it
 * cannot be among the nearest. Near clusters come first, so the limit is tight early.
 *
 * Bounds fall well short of distances, so a row whose bound lies just below the limit is seldom a
 * hit. An exact search leaves such rows for last, when the limit has passed most. A graph search
 * leaves them out.
 */
#include "skgraph/search/round.h"

#include <math.h>

#include "lib/binaryheap.h"
#include "miscadmin.h"

#include "index/sorter.h"
#include "skgraph/graph/paper.h"

/* Candidates wait, so that their signatures are fetched together and the best are tried first. */
#define MOST_WAITING (4 * RBIR_MAX_SKETCH_RUN)
#define REFINED_TOGETHER 32
/* A later row's bound may be tighter than any before, by this part of what is left. */
#define TIGHTNESS_MARGIN 0.25

typedef struct search {
    skgraph_round *round;
    skgraph_index *index;
    binaryheap *best; /* of pointers into the round's hits, the farthest on top */
    skgraph_hit limit;
    double tightness; /* the greatest bound over distance so far */
    int waiting;
    skgraph_candidate candidates[MOST_WAITING];
} search;

static inline bool comes_before(double distance, const ItemPointerData *tid,
                                const skgraph_hit *other) {
    return distance < other->distance ||
           (distance == other->distance && rbir_tid_key(tid) < rbir_tid_key(&other->tid));
}

static inline int compare_hits(const skgraph_hit *a, const skgraph_hit *b) {
    return comes_before(a->distance, &a->tid, b) ? -1 : comes_before(b->distance, &b->tid, a);
}

static int compare_heap_nodes(Datum a, Datum b, void *unused) {
    return compare_hits((skgraph_hit *)DatumGetPointer(a), (skgraph_hit *)DatumGetPointer(b));
}

#define ST_SORT sort_hits
#define ST_ELEMENT_TYPE skgraph_hit
#define ST_COMPARE(a, b) compare_hits(a, b)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

#define ST_SORT sort_candidates
#define ST_ELEMENT_TYPE skgraph_candidate
#define ST_COMPARE(a, b) (((a)->bound > (b)->bound) - ((a)->bound < (b)->bound))
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static void keep_hit(search *state, const skgraph_hit *hit) {
    skgraph_round *round = state->round;
    skgraph_hit *place;

    if (compare_hits(hit, &round->after) <= 0 || compare_hits(hit, &state->limit) >= 0)
        return;
    if (round->take) {
        round->take(round->state, hit);
        return;
    }
    if (round->count < round->wanted) {
        place = &round->hits[round->count++];
        *place = *hit;
        binaryheap_add_unordered(state->best, PointerGetDatum(place));
        if (round->count < round->wanted)
            return;
        binaryheap_build(state->best);
    } else {
        place = (skgraph_hit *)DatumGetPointer(binaryheap_first(state->best));
        *place = *hit;
        binaryheap_replace_first(state->best, PointerGetDatum(place));
    }
    state->limit = *(skgraph_hit *)DatumGetPointer(binaryheap_first(state->best));
}

static void refine(search *state, const skgraph_candidate *candidates, int count) {
    skgraph_match matches[REFINED_TOGETHER];

    count = skgraph_refine(state->index, state->round->query, candidates, count, matches);
    for (int i = 0; i < count; i++) {
        /* A bound exceeds the distance if the row's slot has been reused since. */
        if (matches[i].bound > state->tightness * matches[i].hit.distance)
            state->tightness = fmin(1, matches[i].bound / matches[i].hit.distance);
        keep_hit(state, &matches[i].hit);
    }
}

/* A row with a greater bound is unlikely to be a hit. */
static double likely_limit(const search *state) {
    return state->limit.distance * (state->tightness + (1 - state->tightness) * TIGHTNESS_MARGIN);
}

/* Drops the candidates that the limit has passed, and refines the likely ones or all. */
static void refine_waiting(search *state, bool only_likely) {
    const skgraph_query *query = state->round->query;
    bool is_costly = query->keys[0].layout->scheme->uses_solver && !state->round->take;
    int together = is_costly ? 1 : REFINED_TOGETHER;
    int kept = 0;

    if (is_costly)
        sort_candidates(state->candidates, state->waiting);
    for (int next = 0; next < state->waiting;) {
        double limit = only_likely ? likely_limit(state) : INFINITY;
        skgraph_candidate batch[REFINED_TOGETHER];
        int count = 0;

        for (; next < state->waiting && count < together; next++) {
            const skgraph_candidate *candidate = &state->candidates[next];

            if (!comes_before(candidate->bound, &candidate->row.tid, &state->limit))
                continue;
            if (candidate->bound <= limit)
                batch[count++] = *candidate;
            else if (!state->round->is_approximate)
                state->candidates[kept++] = *candidate;
        }
        refine(state, batch, count);
    }
    state->waiting = kept;
}

static void refine_all(search *state) {
    refine_waiting(state, true);
    refine_waiting(state, false);
}

static bool is_near_hub(const skgraph_round *round, const skgraph_walk *walk, Buffer buffer) {
    skgraph_ball ball;

    if (!round->hub || walk->block != walk->first_block)
        return true;
    skgraph_get_ball(walk->index, walk->layout, buffer, &ball);
    return skgraph_are_adjacent(walk->index, walk->layout,
                                walk->layout->scheme->distance(round->hub, ball.center));
}

void skgraph_run_round(skgraph_round *round, skgraph_walk *walk) {
    search state;

    state.round = round;
    state.index = walk->index;
    state.best = binaryheap_allocate(Max(round->wanted, 1), compare_heap_nodes, NULL);
    state.limit.distance = round->query->keys[0].radius;
    state.limit.tid = rbir_tid_of_key(((int64)1 << 48) - 1);
    state.tightness = 0;
    state.waiting = 0;

    round->count = 0;
    for (uint32 pages = 1; skgraph_step(walk, state.limit.distance); pages++) {
        double limit = round->is_approximate ? likely_limit(&state) : state.limit.distance;
        Buffer buffer = skgraph_lock_step(walk, BUFFER_LOCK_SHARE);

        round->met += ((const skgraph_header *)rbir_page(buffer))->count;
        if (is_near_hub(round, walk, buffer))
            state.waiting += skgraph_filter_page(round->query, rbir_page(buffer), walk->upcoming,
                                                 limit, state.candidates + state.waiting);
        else
            skgraph_skip_overflow(walk);
        skgraph_unlock_step(walk, buffer);

        /* The limit falls fastest at first, so refine after 1, 2, 4, ... pages. */
        if (state.waiting > MOST_WAITING - RBIR_MAX_SKETCH_RUN)
            refine_all(&state);
        else if ((pages & (pages - 1)) == 0)
            refine_waiting(&state, true);
    }
    refine_all(&state);
    binaryheap_free(state.best);
    sort_hits(round->hits, round->count);
}
