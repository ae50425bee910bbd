/* An ordered search: decides how many rows each round takes. */
#include "skgraph/search/rank.h"

#include <math.h>

#include "miscadmin.h"

#include "skgraph/graph/paper.h"
#include "skgraph/options.h"
#include "skgraph/search/round.h"

#define FIRST_ROWS 10
/* A round can go on to this many times its first rows. */
#define ROUND_REACH 32
/* A later round starts with this many times the rows so far. */
#define ROUND_GROWTH 2
/* Past this many rows, bounds exclude too little to be worth another round. */
#define GREATEST_ROUND 131072
#define GREATEST_APPROXIMATE_ROUND 8192

struct skgraph_ranking {
    skgraph_index *index;
    const skgraph_query *query;
    skgraph_round_plan plan;
    skgraph_floors floors;
    skgraph_round *round;
    bool has_more; /* than the rounds so far have had */
    rbir_sorter *rest;
    skgraph_budget *budget;
    uint8 hub[RBIR_MAX_SIGNATURE_BYTES];
};

/* If not, no search that leaves clusters out could keep a recall. Scheme paper is no metric. */
static bool do_centroids_tell(const skgraph_layout *layout) {
    return !layout->sketcher->counts_bits && layout->number != RBIR_SCHEME_PAPER;
}

skgraph_ranking *skgraph_begin_ranking(skgraph_index *index, const skgraph_query *query, int mode,
                                       skgraph_budget *budget) {
    skgraph_ranking *ranking = palloc(sizeof(skgraph_ranking));
    const skgraph_key *key = &query->keys[0];

    *ranking = (skgraph_ranking){
        index, query, {.after.key = -INFINITY}, .has_more = true, .budget = budget};
    if (key->layout->sketcher->gives_floor)
        ranking->plan.floors = &ranking->floors;
    if (mode == SKGRAPH_GRAPH_SEARCH) {
        ranking->plan.is_approximate =
            skgraph_probes > 0 || (skgraph_recall_target < 1 && do_centroids_tell(key->layout));
    } else if (mode == SKGRAPH_PAPER_SEARCH) {
        ranking->plan.hub = ranking->hub;
        ranking->has_more =
            skgraph_find_nearest_center(index, key->layout, key->signature, ranking->hub);
    }
    return ranking;
}

int skgraph_most_rows_of_round(void) {
    /* A round's two heaps get half of work_mem. */
    return (int)Min((int64)work_mem * 256 / (int64)sizeof(rbir_pair), GREATEST_ROUND);
}

static void begin_round(skgraph_ranking *ranking) {
    skgraph_round_plan *plan = &ranking->plan;
    int64 affordable = skgraph_most_rows_of_round();
    int64 first_rows = Max(FIRST_ROWS, ROUND_GROWTH * plan->returned);

    if (plan->returned >= affordable) {
        ranking->has_more = false;
        if (!skgraph_charge_rest(ranking->budget, plan->after.key))
            return;
        ranking->rest = rbir_begin_sorter(Max(64, work_mem / 4 * 3));
        skgraph_sort_rest(ranking->index, ranking->query, plan, ranking->rest);
        return;
    }
    plan->first_rows = (int)Min(first_rows, affordable / 4);
    plan->most_rows = (int)Min(ROUND_REACH * first_rows, affordable);
    plan->is_approximate &= first_rows <= GREATEST_APPROXIMATE_ROUND;
    ranking->round = skgraph_begin_round(ranking->index, ranking->query, plan);
}

/* A row that VACUUM moved meanwhile may be there twice. */
static bool next_sorted(skgraph_ranking *ranking, rbir_pair *row) {
    int64 first, second;

    do {
        if (!ranking->rest || !rbir_next_pair(ranking->rest, &first, &second))
            return false;
        *row = skgraph_row_of_sorted(first, second);
    } while (!rbir_is_less(ranking->plan.after, *row));
    return true;
}

static bool next_row(skgraph_ranking *ranking, rbir_pair *row) {
    for (;;) {
        if (ranking->round) {
            if (skgraph_next_of_round(ranking->round, row))
                return true;
            ranking->has_more = skgraph_end_round(ranking->round);
            ranking->round = NULL;
        }
        if (!ranking->has_more)
            return next_sorted(ranking, row);
        begin_round(ranking);
    }
}

bool skgraph_next_nearest(skgraph_ranking *ranking, skgraph_hit *hit) {
    rbir_pair row;

    if (!next_row(ranking, &row))
        return false;
    ranking->plan.after = row;
    ranking->plan.returned++;
    *hit = (skgraph_hit){row.key, rbir_tid_of_key(row.value)};
    return true;
}

void skgraph_end_ranking(skgraph_ranking *ranking) {
    if (ranking->rest)
        rbir_end_sorter(ranking->rest);
}
