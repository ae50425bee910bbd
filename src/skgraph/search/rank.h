/*
 * An ordered search, in rounds.
 *
 * A scan is not told the query's LIMIT. So each round walks the index for the nearest rows that
 * come after the last one returned, in (distance, TID) order, and the next asks for many more.
 * Once they would not fit in work_mem, a last round sorts all the rest.
 */
#ifndef RBIR_SKGRAPH_SEARCH_RANK_H
#define RBIR_SKGRAPH_SEARCH_RANK_H

#include "skgraph/budget.h"
#include "skgraph/search/query.h"

typedef struct skgraph_ranking skgraph_ranking;

/* Allocates, now and later, in the current memory context. */
skgraph_ranking *skgraph_begin_ranking(skgraph_index *index, const skgraph_query *query, int mode,
                                       skgraph_budget *budget);
bool skgraph_next_nearest(skgraph_ranking *ranking, skgraph_hit *hit);
void skgraph_end_ranking(skgraph_ranking *ranking);

/* Soon after it has returned this many, a search ranks all the other rows at once. */
int skgraph_most_rows_of_round(void);

#endif
