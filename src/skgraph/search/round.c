/*
 * One walk of an ordered search.
 *
 * The farthest of the first rows found so far is the limit. The horizon lies some way beyond it. A
 * cluster or row whose lower bound exceeds the horizon is passed over. A row whose bound lies
 * between the two waits, and its signature is read only if the executor asks for more rows. So each
 * further row up to the horizon costs little.
 *
 * Bounds fall well short of distances, so a row whose bound lies just below the limit is seldom a
 * hit. The walk reads only the promising rows, which lower the limit. Then come the likely ones,
 * and last, but not in a graph search, those that the limit has still not passed.
 */
#include "skgraph/search/round.h"

#include <math.h>

#include "miscadmin.h"

#include "skgraph/graph/paper.h"
#include "skgraph/search/recall.h"
#include "skgraph/search/slice_scan.h"
#include "skgraph/storage/epoch.h"

#define REFINED_TOGETHER 32
#define LEAST_WAITING (4 * RBIR_MAX_SKETCH_RUN)
#define MOST_WAITING (1 << 20)
/* The horizon is at most this many times the limit. */
#define HORIZON 1.2
/* With floors, or in a graph search, a further round is cheap: many rows bring it in to this. */
#define NEAR_HORIZON 1.05
/* Each further batch of rows is larger by this part. */
#define BATCH_PART 4

struct skgraph_round {
    skgraph_index *index;
    const skgraph_query *query;
    skgraph_round_plan plan;
    rbir_sorter *sorter; /* if set, it takes every row */

    skgraph_passes passes;
    skgraph_walk walk;
    bool is_walking, is_approximate;
    uint32 pages;
    skgraph_recall recall;

    rbir_heap found;   /* the nearest plan.most_rows */
    rbir_heap nearest; /* the nearest that are wanted now */
    rbir_pair limit, horizon;
    rbir_pair last_of_few; /* of the rows with the least bounds, which give the first limit */
    bool has_narrowed;     /* the horizon, below the query's radius */
    double stretch;        /* the horizon is at most this many times the limit */

    int waiting, room;
    int judged; /* the waiting before this place were not promising when last looked at */
    skgraph_candidate *candidates;

    rbir_pair last; /* returned */
    int position;   /* among the nearest, once they are sorted */
};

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

static void narrow_horizon(skgraph_round *round, rbir_pair to) {
    round->has_narrowed |= rbir_is_less(to, round->horizon);
    round->horizon = lesser(round->horizon, to);
}

static void set_limit(skgraph_round *round) {
    const rbir_heap *nearest = &round->nearest;

    round->limit = nearest->count == nearest->room ? lesser(nearest->pairs[0], round->horizon)
                                                   : round->horizon;
}

static void follow_nearest(skgraph_round *round) {
    const rbir_heap *nearest = &round->nearest;

    if (nearest->count == nearest->room && !round->query->is_within_slices)
        narrow_horizon(round, (rbir_pair){round->stretch * nearest->pairs[0].key, PG_INT64_MAX});
    set_limit(round);
}

static void keep_hit(skgraph_round *round, const skgraph_hit *hit) {
    rbir_pair row = {hit->distance, rbir_tid_key(&hit->tid)};

    if (!rbir_is_less(round->plan.after, row) || rbir_is_less(round->horizon, row))
        return;
    if (round->sorter) {
        sort_row(round->sorter, row);
        return;
    }
    rbir_offer(&round->found, row);
    rbir_offer(&round->nearest, row);
    if (round->found.count == round->found.room)
        narrow_horizon(round, round->found.pairs[0]);
    follow_nearest(round);
}

static void refine(skgraph_round *round, const skgraph_candidate *candidates, int count) {
    skgraph_match matches[REFINED_TOGETHER];

    count = skgraph_refine(round->index, round->query, candidates, count, matches);
    for (int i = 0; i < count; i++) {
        skgraph_note_match(&round->recall, &matches[i]);
        keep_hit(round, &matches[i].hit);
    }
    skgraph_weigh_matches(&round->recall);
}

/* A row with a greater bound is unlikely to lie within this distance. */
static double likely_bound(const skgraph_round *round, double distance) {
    return distance * round->recall.likely_ratio;
}

static double listed_bound(const skgraph_round *round) {
    return round->is_approximate ? likely_bound(round, round->horizon.key) : round->horizon.key;
}

/* A row is promising if it lies within the limit at the mean ratio of bound and distance. */
typedef enum reach { FIRST_FEW, PROMISING, LIKELY, TO_LIMIT, TO_HORIZON } reach;

static rbir_pair extent_of(const skgraph_round *round, reach how_far) {
    double bound;

    /* Slots of a sliced scheme may move, so none waits. Its bounds are its distances anyway. */
    if (how_far == TO_HORIZON || round->query->keys[0].layout->is_sliced)
        return round->horizon;
    if (how_far == FIRST_FEW)
        return lesser(round->limit, round->last_of_few);
    if (how_far == TO_LIMIT || round->nearest.count < round->nearest.room)
        return round->limit;
    bound = round->limit.key *
            (how_far == PROMISING ? round->recall.mean_ratio : round->recall.likely_ratio);
    return lesser(round->limit, (rbir_pair){bound, PG_INT64_MAX});
}

static rbir_pair pair_of(const skgraph_candidate *candidate) {
    return (rbir_pair){candidate->bound, rbir_tid_key(&candidate->row.tid)};
}

/* Refines the candidates from this place on that are near enough, and drops the too distant. */
static void refine_waiting(skgraph_round *round, int first, reach how_far) {
    bool is_costly = round->query->keys[0].layout->scheme->uses_solver && !round->sorter;
    int together = is_costly ? 1 : REFINED_TOGETHER;
    int kept = first;

    if (is_costly)
        sort_candidates(round->candidates + first, round->waiting - first);
    for (int next = first; next < round->waiting;) {
        rbir_pair extent = extent_of(round, how_far);
        double listed = listed_bound(round);
        skgraph_candidate batch[REFINED_TOGETHER];
        int count = 0;

        for (; next < round->waiting && count < together; next++) {
            skgraph_candidate candidate = round->candidates[next];

            if (candidate.bound <= extent.key && !rbir_is_less(extent, pair_of(&candidate))) {
                batch[count++] = candidate;
            } else {
                round->candidates[kept] = candidate;
                kept += how_far != TO_HORIZON && candidate.bound <= listed;
            }
        }
        refine(round, batch, count);
    }
    round->waiting = round->judged = kept;
}

static void refine_promising(skgraph_round *round, int first) {
    int64 few = round->plan.returned + round->nearest.room;

    if (round->nearest.count < round->nearest.room && 2 * few < round->waiting - first) {
        rbir_heap least = rbir_make_heap((int)few);

        for (int i = first; i < round->waiting; i++)
            rbir_offer(&least, pair_of(&round->candidates[i]));
        round->last_of_few = least.pairs[0];
        pfree(least.pairs);
        refine_waiting(round, first, FIRST_FEW);
    }
    refine_waiting(round, first, round->sorter ? TO_HORIZON : PROMISING);
}

/* For the candidates of another page, within a quarter of work_mem. */
static void make_room(skgraph_round *round) {
    int64 affordable = Min((int64)work_mem * 256 / (int64)sizeof(skgraph_candidate), MOST_WAITING);

    if ((round->walk.floors || round->is_approximate) && round->stretch > NEAR_HORIZON) {
        round->stretch = fmax(NEAR_HORIZON, sqrt(round->stretch));
        follow_nearest(round);
    }
    refine_promising(round, 0);
    if (round->waiting <= round->room / 2)
        return;
    if (2 * (int64)round->room > affordable)
        refine_waiting(round, 0, TO_HORIZON);
    else
        round->candidates =
            repalloc(round->candidates, (round->room *= 2) * sizeof(skgraph_candidate));
}

static bool is_near_hub(const skgraph_round *round, Buffer buffer) {
    const skgraph_walk *walk = &round->walk;
    skgraph_ball ball;

    if (!round->plan.hub || walk->block != walk->first_block)
        return true;
    skgraph_get_ball(walk->index, walk->layout, buffer, &ball);
    return skgraph_are_adjacent(walk->index, walk->layout,
                                walk->layout->scheme->distance(round->plan.hub, ball.center));
}

static void read_page(skgraph_round *round) {
    skgraph_walk *walk = &round->walk;
    Buffer buffer = skgraph_lock_step(walk, BUFFER_LOCK_SHARE);
    skgraph_candidate *listed = round->candidates + round->waiting;
    bool is_whole = walk->block == walk->first_block && walk->next == InvalidBlockNumber;
    int count = 0, passing = 0;

    if (is_near_hub(round, buffer))
        count = skgraph_filter_page(
            round->query, rbir_page(buffer), walk->upcoming, listed_bound(round), listed, &passing,
            is_whole ? skgraph_floor_of(walk->floors, walk->cluster) : NULL);
    else
        skgraph_skip_overflow(walk);
    skgraph_unlock_step(walk, buffer);
    round->waiting += count;
    round->pages++;
    if (round->is_approximate)
        skgraph_note_page(&round->recall, listed, count, passing);

    /* The limit falls fastest at first, so refine after 1, 2, 4, ... pages. */
    if (round->waiting > round->room - RBIR_MAX_SKETCH_RUN)
        make_room(round);
    else if ((round->pages & (round->pages - 1)) == 0)
        refine_promising(round, round->judged);
}

static bool has_read_enough(skgraph_round *round) {
    if (!round->is_approximate || !skgraph_is_time_to_judge(&round->recall))
        return false;
    refine_promising(round, round->judged);
    return skgraph_is_enough(&round->recall, round->plan.returned + round->nearest.room,
                             likely_bound(round, round->limit.key), listed_bound(round));
}

static void begin_pass(skgraph_round *round) {
    const skgraph_query *query = round->query;

    if (query->is_within_slices)
        return;
    skgraph_begin_search_walk(&round->walk, round->index, 1U << query->keys[0].layout->number,
                              &query->keys[0], &query->filter,
                              round->is_approximate ? SKGRAPH_NEAREST_FIRST : SKGRAPH_NEAR_FIRST);
    round->is_approximate = round->walk.frontier &&
                            skgraph_may_stop_early(&round->recall, round->walk.selection.bits
                                                                       ? round->walk.selection.count
                                                                       : round->walk.clusters);
    if (!round->is_approximate && round->plan.floors &&
        skgraph_renew_floors(round->plan.floors, round->walk.epoch, round->walk.clusters))
        round->walk.floors = round->plan.floors;
}

static void read_slices(skgraph_round *round) {
    skgraph_match matches[RBIR_SLICE_ROWS];
    skgraph_slice_scan slices;

    skgraph_begin_slice_scan(&slices, round->index, round->query);
    while (slices.group != SKGRAPH_NO_SLICE_GROUP)
        for (int i = skgraph_scan_slice_group(&slices, round->index, matches); i > 0; i--)
            keep_hit(round, &matches[i - 1].hit);
}

/* To the end, or in a graph search as far as the wanted rows need. Rows may be met twice. */
static void walk_on(skgraph_round *round) {
    while (round->is_walking && !has_read_enough(round)) {
        if (round->query->is_within_slices) {
            read_slices(round);
        } else if (skgraph_step(&round->walk, round->horizon.key)) {
            read_page(round);
            continue;
        } else {
            skgraph_end_walk(&round->walk);
            refine_promising(round, round->judged);
        }
        round->is_walking = skgraph_needs_another_pass(round->index, &round->passes);
        if (round->is_walking) {
            round->is_approximate = false;
            begin_pass(round);
        }
    }
}

skgraph_round *skgraph_begin_round(skgraph_index *index, const skgraph_query *query,
                                   const skgraph_round_plan *plan) {
    skgraph_round *round = palloc(sizeof(skgraph_round));
    rbir_pair radius = {query->keys[0].radius, PG_INT64_MAX};

    *round = (skgraph_round){.index = index,
                             .query = query,
                             .plan = *plan,
                             .passes = skgraph_begin_passes(index),
                             .is_walking = true,
                             .is_approximate = plan->is_approximate,
                             .found = rbir_make_heap(plan->most_rows),
                             .nearest = {.pairs = palloc(plan->most_rows * sizeof(rbir_pair))},
                             .limit = radius,
                             .horizon = radius,
                             .stretch = HORIZON,
                             .room = LEAST_WAITING,
                             .candidates = palloc(LEAST_WAITING * sizeof(skgraph_candidate)),
                             .last = plan->after};
    skgraph_begin_recall(&round->recall, index, query);
    begin_pass(round);
    return round;
}

/* Makes sure of the nearest so many rows, and sorts them. */
static void find_nearest(skgraph_round *round, int wanted) {
    rbir_heap *nearest = &round->nearest;
    int count;

    *nearest = (rbir_heap){0, wanted, nearest->pairs};
    for (int i = 0; i < round->found.count; i++)
        rbir_offer(nearest, round->found.pairs[i]);
    set_limit(round);
    if (round->is_approximate) {
        refine_promising(round, 0);
        skgraph_judge_again(&round->recall);
    }
    walk_on(round);
    refine_waiting(round, 0, LIKELY);
    if (!round->is_approximate)
        refine_waiting(round, 0, TO_LIMIT);

    for (count = nearest->count; nearest->count > 0;) {
        rbir_pair farthest = rbir_pop(nearest);

        nearest->pairs[nearest->count] = farthest;
    }
    nearest->count = count;
    round->position = 0;
}

bool skgraph_next_of_round(skgraph_round *round, rbir_pair *row) {
    const rbir_heap *nearest = &round->nearest;

    for (;;) {
        int wanted = nearest->room;

        while (round->position < nearest->count) {
            *row = nearest->pairs[round->position++];
            if (rbir_is_less(round->horizon, *row))
                return false;
            if (rbir_is_less(round->last, *row)) {
                round->last = *row;
                return true;
            }
        }
        if (nearest->count < wanted || wanted == round->plan.most_rows)
            return false;
        find_nearest(round, wanted == 0 ? round->plan.first_rows
                                        : Min(wanted + wanted / BATCH_PART, round->plan.most_rows));
    }
}

bool skgraph_end_round(skgraph_round *round) {
    bool has_more = round->has_narrowed;

    if (round->is_walking && !round->query->is_within_slices)
        skgraph_end_walk(&round->walk);
    skgraph_end_recall(&round->recall);
    pfree(round->found.pairs);
    pfree(round->nearest.pairs);
    pfree(round->candidates);
    pfree(round);
    return has_more;
}

void skgraph_sort_rest(skgraph_index *index, const skgraph_query *query,
                       const skgraph_round_plan *plan, rbir_sorter *sorter) {
    skgraph_round *round = skgraph_begin_round(
        index, query, &(skgraph_round_plan){.after = plan->after, .hub = plan->hub});

    round->sorter = sorter;
    walk_on(round);
    refine_waiting(round, 0, TO_HORIZON);
    skgraph_end_round(round);
}
