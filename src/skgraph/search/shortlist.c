/* The nearest rows that a round has found, and the candidates that wait to be refined. */
#include "skgraph/search/shortlist.h"

#include <math.h>

#include "miscadmin.h"

#define REFINED_TOGETHER 32
#define LEAST_WAITING (4 * RBIR_MAX_SKETCH_RUN)
#define MOST_WAITING (1 << 20)
/* The horizon is at most this many times the limit. */
#define HORIZON 1.2
/* If the next round is cheap, many candidates bring it in to this. */
#define NEAR_HORIZON 1.05
#define MANY_PER_ROW 64

#define ST_SORT sort_candidates
#define ST_ELEMENT_TYPE skgraph_candidate
#define ST_COMPARE(a, b) (((a)->bound > (b)->bound) - ((a)->bound < (b)->bound))
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static rbir_pair lesser(rbir_pair a, rbir_pair b) {
    return rbir_is_less(a, b) ? a : b;
}

/* Distances are not negative, so their bits sort as they do. */
static void sort_row(rbir_sorter *sorter, rbir_pair row) {
    int64 bits;

    memcpy(&bits, &row.key, sizeof(bits));
    rbir_sort_pair(sorter, bits, row.value);
}

rbir_pair skgraph_row_of_sorted(int64 first, int64 second) {
    rbir_pair row = {.value = second};

    memcpy(&row.key, &first, sizeof(first));
    return row;
}

static void narrow_horizon(skgraph_shortlist *list, rbir_pair to) {
    list->has_narrowed |= rbir_is_less(to, list->horizon);
    list->horizon = lesser(list->horizon, to);
}

static void set_limit(skgraph_shortlist *list) {
    const rbir_heap *nearest = &list->nearest;

    list->limit =
        nearest->count == nearest->room ? lesser(nearest->pairs[0], list->horizon) : list->horizon;
}

static void follow_nearest(skgraph_shortlist *list) {
    const rbir_heap *nearest = &list->nearest;

    if (nearest->count == nearest->room && !list->query->is_within_slices)
        narrow_horizon(list, (rbir_pair){list->stretch * nearest->pairs[0].key, PG_INT64_MAX});
    set_limit(list);
}

void skgraph_keep_hit(skgraph_shortlist *list, const skgraph_hit *hit) {
    rbir_pair row = {hit->distance, rbir_tid_key(&hit->tid)};

    if (!rbir_is_less(list->after, row) || rbir_is_less(list->horizon, row))
        return;
    if (list->sorter) {
        sort_row(list->sorter, row);
        return;
    }
    rbir_offer(&list->found, row);
    rbir_offer(&list->nearest, row);
    if (list->found.count == list->found.room)
        narrow_horizon(list, list->found.pairs[0]);
    follow_nearest(list);
}

static void refine(skgraph_shortlist *list, const skgraph_candidate *candidates, int count) {
    skgraph_match matches[REFINED_TOGETHER];

    count = skgraph_refine(list->index, list->query, candidates, count, matches);
    for (int i = 0; i < count; i++) {
        skgraph_note_match(&list->recall, &matches[i]);
        skgraph_keep_hit(list, &matches[i].hit);
    }
    skgraph_weigh_matches(&list->recall);
}

/* A row is promising if it lies within the limit at the mean ratio of bound and distance. */
typedef enum reach { FIRST_FEW, PROMISING, LIKELY, TO_LIMIT, TO_HORIZON } reach;

static rbir_pair extent_of(const skgraph_shortlist *list, reach how_far) {
    double bound;

    /* Slots of a sliced scheme may move, so none waits. Its bounds are its distances anyway. */
    if (how_far == TO_HORIZON || list->query->keys[0].layout->is_sliced)
        return list->horizon;
    if (how_far == FIRST_FEW)
        return lesser(list->limit, list->last_of_few);
    if (how_far == TO_LIMIT || list->nearest.count < list->nearest.room)
        return list->limit;
    bound = list->limit.key *
            (how_far == PROMISING ? list->recall.mean_ratio : list->recall.likely_ratio);
    return lesser(list->limit, (rbir_pair){bound, PG_INT64_MAX});
}

static rbir_pair pair_of(const skgraph_candidate *candidate) {
    return (rbir_pair){candidate->bound, rbir_tid_key(&candidate->row.tid)};
}

/* Refines the candidates from this place on that are near enough, and drops the too distant. */
static void refine_waiting(skgraph_shortlist *list, int first, reach how_far) {
    bool is_costly = list->query->keys[0].layout->scheme->uses_solver && !list->sorter;
    int together = is_costly ? 1 : REFINED_TOGETHER;
    int kept = first;

    if (is_costly)
        sort_candidates(list->candidates + first, list->waiting - first);
    for (int next = first; next < list->waiting;) {
        rbir_pair extent = extent_of(list, how_far);
        double listed = skgraph_listed_bound(list);
        skgraph_candidate batch[REFINED_TOGETHER];
        int count = 0;

        for (; next < list->waiting && count < together; next++) {
            skgraph_candidate candidate = list->candidates[next];

            if (candidate.bound <= extent.key && !rbir_is_less(extent, pair_of(&candidate))) {
                batch[count++] = candidate;
            } else {
                list->candidates[kept] = candidate;
                kept += how_far != TO_HORIZON && candidate.bound <= listed;
            }
        }
        refine(list, batch, count);
    }
    list->waiting = list->judged = kept;
}

void skgraph_refine_promising(skgraph_shortlist *list, int first) {
    int64 few = list->returned + list->nearest.room;

    if (list->nearest.count < list->nearest.room && 2 * few < list->waiting - first) {
        rbir_heap least = rbir_make_heap((int)few);

        for (int i = first; i < list->waiting; i++)
            rbir_offer(&least, pair_of(&list->candidates[i]));
        list->last_of_few = least.pairs[0];
        pfree(least.pairs);
        refine_waiting(list, first, FIRST_FEW);
    }
    refine_waiting(list, first, list->sorter ? TO_HORIZON : PROMISING);
}

/* For the candidates of another page, within a quarter of work_mem. */
static void make_room(skgraph_shortlist *list) {
    int64 affordable = Min((int64)work_mem * 256 / (int64)sizeof(skgraph_candidate), MOST_WAITING);

    if (list->is_next_round_cheap && list->stretch > NEAR_HORIZON &&
        list->room >= Min(MANY_PER_ROW * (list->returned + list->nearest.room), affordable / 4)) {
        list->stretch = fmax(NEAR_HORIZON, sqrt(list->stretch));
        follow_nearest(list);
    }
    skgraph_refine_promising(list, 0);
    if (list->waiting <= list->room / 2)
        return;
    if (2 * (int64)list->room > affordable)
        refine_waiting(list, 0, TO_HORIZON);
    else
        list->candidates =
            repalloc(list->candidates, (list->room *= 2) * sizeof(skgraph_candidate));
}

void skgraph_add_candidates(skgraph_shortlist *list, int count) {
    list->waiting += count;
    if (list->waiting > list->room - RBIR_MAX_SKETCH_RUN)
        make_room(list);
}

void skgraph_begin_shortlist(skgraph_shortlist *list, skgraph_index *index,
                             const skgraph_query *query, int most_rows) {
    rbir_pair radius = {query->keys[0].radius, PG_INT64_MAX};

    *list = (skgraph_shortlist){.index = index,
                                .query = query,
                                .found = rbir_make_heap(most_rows),
                                .nearest = {.pairs = palloc(most_rows * sizeof(rbir_pair))},
                                .limit = radius,
                                .horizon = radius,
                                .stretch = HORIZON,
                                .room = LEAST_WAITING,
                                .candidates = palloc(LEAST_WAITING * sizeof(skgraph_candidate))};
    skgraph_begin_recall(&list->recall, index, query);
}

void skgraph_end_shortlist(skgraph_shortlist *list) {
    skgraph_end_recall(&list->recall);
    pfree(list->found.pairs);
    pfree(list->nearest.pairs);
    pfree(list->candidates);
}

void skgraph_want_rows(skgraph_shortlist *list, int wanted) {
    list->nearest = (rbir_heap){0, wanted, list->nearest.pairs};
    for (int i = 0; i < list->found.count; i++)
        rbir_offer(&list->nearest, list->found.pairs[i]);
    set_limit(list);
    if (list->is_approximate) {
        skgraph_refine_promising(list, 0);
        skgraph_judge_again(&list->recall);
    }
}

void skgraph_settle(skgraph_shortlist *list) {
    rbir_heap *nearest = &list->nearest;
    int count;

    refine_waiting(list, 0, list->sorter ? TO_HORIZON : LIKELY);
    if (!list->is_approximate)
        refine_waiting(list, 0, TO_LIMIT);
    for (count = nearest->count; nearest->count > 0;) {
        rbir_pair farthest = rbir_pop(nearest);

        nearest->pairs[nearest->count] = farthest;
    }
    nearest->count = count;
}
