/* An ordered search: decides how many rows, and in a graph search clusters, each round takes. */
#include "skgraph/search/rank.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/memutils.h"

#include "skgraph/options.h"
#include "skgraph/graph/paper.h"
#include "skgraph/search/round.h"
#include "index/sorter.h"

#define LEAST_ROUND 10
#define GREATEST_FIRST_ROUND 4096
#define ROUND_GROWTH 16
/* Past this many rows, bounds exclude too little to be worth another round. */
#define GREATEST_ROUND 65536

/* A graph search takes its first rows from skgraph.probes clusters, and later ones from more. */
#define FIRST_STAGE_ROWS 32
#define STAGE_ROW_GROWTH 8
#define STAGE_PROBE_GROWTH 3
/*
 * Rows that turn up nearer than one already returned are lost. So a stage returns only this part of
 * the rows in its clusters: their far ones would cost most of the table.
 */
#define STAGE_PART 8

struct skgraph_ranking {
    skgraph_index *index;
    skgraph_round round;
    int position; /* in the round's hits */
    bool is_last_round;
    rbir_sorter *rest;
    int64 returned;
    int64 next_size;

    int64 probes; /* 0 once the search covers every cluster */
    int64 stage_end;
    uint8 hub[RBIR_MAX_SIGNATURE_BYTES];
};

/*
 * Queries repeat, so go by the last two. Guessing low costs a short round, and guessing high a long
 * one. Filters make counts vary.
 */
static int64 guess_first_round(const skgraph_index *index) {
    const int64 *returned = rbir_recent_of(index->relation, index->blocks)->returned;
    int64 guess = Min(returned[0], returned[1]);

    if (returned[0] != returned[1] && guess > LEAST_ROUND)
        guess *= 2;
    return Max(LEAST_ROUND, Min(guess, GREATEST_FIRST_ROUND));
}

skgraph_ranking *skgraph_begin_ranking(skgraph_index *index, const skgraph_query *query, int mode) {
    skgraph_ranking *ranking = palloc0(sizeof(skgraph_ranking));
    const skgraph_key *key = &query->keys[0];

    ranking->index = index;
    ranking->round.query = query;
    ranking->round.after.distance = -INFINITY;
    ranking->next_size = guess_first_round(index);
    if (mode == SKGRAPH_GRAPH_SEARCH) {
        /* What it finds depends on the rounds' sizes, and must not on earlier queries. */
        ranking->next_size = LEAST_ROUND;
        ranking->probes = skgraph_probes;
        ranking->stage_end = FIRST_STAGE_ROWS;
    } else if (mode == SKGRAPH_PAPER_SEARCH) {
        ranking->round.hub = ranking->hub;
        ranking->is_last_round =
            !skgraph_find_nearest_center(index, key->layout, key->signature, ranking->hub);
    }
    return ranking;
}

/* Distances are not negative, so their bits sort as they do. */
static void sort_hit(void *sorter, const skgraph_hit *hit) {
    int64 bits;

    memcpy(&bits, &hit->distance, sizeof(bits));
    rbir_sort_pair(sorter, bits, rbir_tid_key(&hit->tid));
}

static bool next_sorted(rbir_sorter *sorter, skgraph_hit *hit) {
    int64 bits, tid;

    if (!rbir_next_pair(sorter, &bits, &tid))
        return false;
    memcpy(&hit->distance, &bits, sizeof(bits));
    hit->tid = rbir_tid_of_key(tid);
    return true;
}

static void next_stage(skgraph_ranking *ranking) {
    ranking->stage_end = Max(ranking->returned, FIRST_STAGE_ROWS) * STAGE_ROW_GROWTH;
    ranking->probes *= STAGE_PROBE_GROWTH;
}

static void run_round(skgraph_ranking *ranking) {
    skgraph_round *round = &ranking->round;
    /* Hits and their heap get half of work_mem. */
    int64 affordable = (int64)work_mem * 512 / (int64)(sizeof(skgraph_hit) + sizeof(Datum));
    int64 size = ranking->next_size;
    skgraph_walk walk;

    if (round->hits)
        pfree(round->hits);
    *round = (skgraph_round){.query = round->query, .after = round->after, .hub = round->hub};
    ranking->position = 0;

    if (ranking->probes > 0 && ranking->returned == ranking->stage_end)
        next_stage(ranking);
    skgraph_begin_search_walk(&walk, ranking->index, &round->query->keys[0], true);
    if (ranking->probes > 0 && skgraph_narrow_walk(&walk, ranking->probes))
        size = Min(Min(size, affordable), ranking->stage_end - ranking->returned);
    else
        ranking->probes = 0;

    round->is_approximate = ranking->probes > 0;
    if (ranking->probes == 0 && size > Min(affordable, GREATEST_ROUND)) {
        round->take = sort_hit;
        round->state = ranking->rest = rbir_begin_sorter(Max(64, work_mem / 4 * 3));
    } else {
        round->wanted = (int)Min(size, GREATEST_ROUND);
        round->hits = palloc(round->wanted * sizeof(skgraph_hit));
    }
    skgraph_run_round(round, &walk);
    skgraph_end_walk(&walk);

    ranking->next_size = Min(ranking->next_size * ROUND_GROWTH, GREATEST_ROUND + 1);
    if (ranking->probes == 0) {
        ranking->is_last_round = ranking->rest || round->count < round->wanted;
        return;
    }
    round->count = (int)Min(round->count, Max(0, round->met / STAGE_PART - ranking->returned));
    if (round->count < round->wanted)
        ranking->stage_end = ranking->returned + round->count;
}

bool skgraph_next_nearest(skgraph_ranking *ranking, skgraph_hit *hit) {
    skgraph_round *round = &ranking->round;

    while (ranking->position == round->count && !ranking->is_last_round)
        run_round(ranking);
    if (ranking->position < round->count)
        *hit = round->after = round->hits[ranking->position++];
    else if (!ranking->rest || !next_sorted(ranking->rest, hit))
        return false;
    ranking->returned++;
    return true;
}

void skgraph_end_ranking(skgraph_ranking *ranking) {
    int64 *returned = rbir_recent_of(ranking->index->relation, ranking->index->blocks)->returned;

    returned[1] = returned[0];
    returned[0] = ranking->returned;
    if (ranking->rest)
        rbir_end_sorter(ranking->rest);
}
