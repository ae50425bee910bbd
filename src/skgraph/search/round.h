/* One walk of an ordered search: finds the nearest rows after a given one. */
#ifndef RBIR_SKGRAPH_SEARCH_ROUND_H
#define RBIR_SKGRAPH_SEARCH_ROUND_H

#include "skgraph/search/query.h"

typedef struct skgraph_round {
    const skgraph_query *query;
    skgraph_hit after;
    const uint8 *hub;    /* if set, only clusters whose center is adjacent to this one count */
    bool is_approximate; /* rows that are unlikely to be hits are left out */

    /* Either the nearest `wanted` rows go to hits, in order, or every row goes to the callback. */
    int wanted;
    int count;
    skgraph_hit *hits;
    void (*take)(void *state, const skgraph_hit *hit);
    void *state;

    int64 met; /* rows on the pages visited */
} skgraph_round;

void skgraph_run_round(skgraph_round *round, skgraph_walk *walk);

#endif
