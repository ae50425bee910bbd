/* One walk of an ordered search. */
#include "skgraph/search/round.h"

#include "skgraph/graph/paper.h"
#include "skgraph/search/slice_scan.h"
#include "skgraph/storage/epoch.h"

/* Each further batch of rows is larger by this part. */
#define BATCH_PART 4

struct skgraph_round {
    skgraph_index *index;
    const skgraph_query *query;
    skgraph_round_plan plan;

    skgraph_passes passes;
    skgraph_walk walk;
    bool is_walking;
    uint32 pages;
    skgraph_shortlist list;

    rbir_pair last; /* returned */
    int position;   /* among the nearest, once they are sorted */
};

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
    skgraph_candidate *listed = round->list.candidates + round->list.waiting;
    bool is_whole = walk->block == walk->first_block && walk->next == InvalidBlockNumber;
    int count = 0, passing = 0;

    if (is_near_hub(round, buffer))
        count = skgraph_filter_page(
            round->query, rbir_page(buffer), walk->upcoming, skgraph_listed_bound(&round->list),
            listed, &passing, is_whole ? skgraph_floor_of(walk->floors, walk->cluster) : NULL);
    else
        skgraph_skip_overflow(walk);
    skgraph_unlock_step(walk, buffer);
    round->pages++;
    if (round->list.is_approximate)
        skgraph_note_page(&round->list.recall, listed, count, passing,
                          skgraph_distance_to_centroid(walk));

    skgraph_add_candidates(&round->list, count);
    /* The limit falls fastest at first, so refine after 1, 2, 4, ... pages. */
    if ((round->pages & (round->pages - 1)) == 0)
        skgraph_refine_promising(&round->list, round->list.judged);
}

static bool has_read_enough(skgraph_round *round) {
    if (!round->list.is_approximate || !skgraph_is_time_to_judge(&round->list.recall))
        return false;
    skgraph_refine_promising(&round->list, round->list.judged);
    return skgraph_is_enough(&round->list.recall, round->plan.returned + round->list.nearest.room,
                             round->list.limit.key);
}

static void begin_pass(skgraph_round *round) {
    const skgraph_query *query = round->query;

    if (query->is_within_slices)
        return;
    skgraph_begin_search_walk(
        &round->walk, round->index, 1U << query->keys[0].layout->number, &query->keys[0],
        &query->filter, round->list.is_approximate ? SKGRAPH_NEAREST_FIRST : SKGRAPH_NEAR_FIRST);
    round->list.recall.clusters =
        round->walk.selection.bits ? round->walk.selection.count : round->walk.clusters;
    round->list.is_approximate =
        round->walk.frontier && skgraph_may_stop_early(&round->list.recall);
    if (!round->list.is_approximate && round->plan.floors &&
        skgraph_renew_floors(round->plan.floors, round->walk.epoch, round->walk.clusters))
        round->walk.floors = round->plan.floors;
    round->list.is_next_round_cheap = round->list.is_approximate || round->walk.floors;
}

static void read_slices(skgraph_round *round) {
    skgraph_match matches[RBIR_SLICE_ROWS];
    skgraph_slice_scan slices;

    skgraph_begin_slice_scan(&slices, round->index, round->query);
    while (slices.group != SKGRAPH_NO_SLICE_GROUP)
        for (int i = skgraph_scan_slice_group(&slices, round->index, matches); i > 0; i--)
            skgraph_keep_hit(&round->list, &matches[i - 1].hit);
}

/* To the end, or in a graph search as far as the wanted rows need. Rows may be met twice. */
static void walk_on(skgraph_round *round) {
    while (round->is_walking && !has_read_enough(round)) {
        if (round->query->is_within_slices) {
            read_slices(round);
        } else if (skgraph_step(&round->walk, round->list.horizon.key)) {
            read_page(round);
            continue;
        } else {
            skgraph_end_walk(&round->walk);
            skgraph_refine_promising(&round->list, round->list.judged);
        }
        round->is_walking = skgraph_needs_another_pass(round->index, &round->passes);
        if (round->is_walking) {
            round->list.is_approximate = false;
            begin_pass(round);
        }
    }
}

skgraph_round *skgraph_begin_round(skgraph_index *index, const skgraph_query *query,
                                   const skgraph_round_plan *plan) {
    skgraph_round *round = palloc(sizeof(skgraph_round));

    *round = (skgraph_round){.index = index,
                             .query = query,
                             .plan = *plan,
                             .passes = skgraph_begin_passes(index),
                             .is_walking = true,
                             .last = plan->after};
    skgraph_begin_shortlist(&round->list, index, query, plan->most_rows);
    round->list.after = plan->after;
    round->list.returned = plan->returned;
    round->list.is_approximate = plan->is_approximate;
    begin_pass(round);
    return round;
}

/* Makes sure of the nearest so many rows, and sorts them. */
static void find_nearest(skgraph_round *round, int wanted) {
    skgraph_want_rows(&round->list, wanted);
    walk_on(round);
    skgraph_settle(&round->list);
    round->position = 0;
}

bool skgraph_next_of_round(skgraph_round *round, rbir_pair *row) {
    const rbir_heap *nearest = &round->list.nearest;

    for (;;) {
        int wanted = nearest->room;

        while (round->position < nearest->count) {
            *row = nearest->pairs[round->position++];
            if (rbir_is_less(round->list.horizon, *row))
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
    bool has_more = round->list.has_narrowed;

    if (round->is_walking && !round->query->is_within_slices)
        skgraph_end_walk(&round->walk);
    skgraph_end_shortlist(&round->list);
    pfree(round);
    return has_more;
}

void skgraph_sort_rest(skgraph_index *index, const skgraph_query *query,
                       const skgraph_round_plan *plan, rbir_sorter *sorter) {
    skgraph_round *round = skgraph_begin_round(
        index, query, &(skgraph_round_plan){.after = plan->after, .hub = plan->hub});

    round->list.sorter = sorter;
    walk_on(round);
    skgraph_settle(&round->list);
    skgraph_end_round(round);
}
