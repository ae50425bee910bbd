/* One walk of an ordered search: finds the nearest rows after a given one. */
#ifndef RBIR_SKGRAPH_SEARCH_ROUND_H
#define RBIR_SKGRAPH_SEARCH_ROUND_H

#include "skgraph/search/shortlist.h"

typedef struct skgraph_round_plan {
    rbir_pair after;
    int64 returned;         /* by earlier rounds */
    int first_rows;         /* it does the work for so many at once */
    int most_rows;          /* and can go on to so many without a second walk */
    const uint8 *hub;       /* if set, only clusters whose center is adjacent to this one count */
    bool is_approximate;    /* it reads only the nearest clusters */
    skgraph_floors *floors; /* of all the scan's rounds, or NULL */
} skgraph_round_plan;

typedef struct skgraph_round skgraph_round;

skgraph_round *skgraph_begin_round(skgraph_index *index, const skgraph_query *query,
                                   const skgraph_round_plan *plan);
bool skgraph_next_of_round(skgraph_round *round, rbir_pair *row);

/* Says whether there may be rows beyond those that the round has. */
bool skgraph_end_round(skgraph_round *round);

/* Puts all rows after plan->after into the sorter, as pairs for skgraph_row_of_sorted(). */
void skgraph_sort_rest(skgraph_index *index, const skgraph_query *query,
                       const skgraph_round_plan *plan, rbir_sorter *sorter);

#endif
