/*
 * When a graph search has read enough.
 *
 * Clusters come nearest first, and yield ever fewer rows that could be hits. The search stops once
 * the later half of those that it has read holds a small enough share of such rows. Where clusters
 * say little, as for a query unlike all rows or an index that has churned, the yield falls slowly
 * and it reads on.
 */
#ifndef RBIR_SKGRAPH_SEARCH_RECALL_H
#define RBIR_SKGRAPH_SEARCH_RECALL_H

#include "skgraph/search/query.h"

typedef struct skgraph_sighting {
    float bound;
    uint32 page;
} skgraph_sighting;

typedef struct skgraph_recall {
    double loss; /* the share of hits that may be missed */
    int probes;  /* if not 0, it counts instead */
    double
        margin; /* a later row's bound may be tighter than any before, by this part of the rest */
    uint32 pages, next_judgement;
    int64 rows; /* on those pages, that pass the filter */
    int count, room;
    skgraph_sighting *sightings;
} skgraph_recall;

void skgraph_begin_recall(skgraph_recall *recall, const skgraph_index *index,
                          const skgraph_query *query);

/* If not, among so few clusters, the search may as well be exact. */
bool skgraph_may_stop_early(const skgraph_recall *recall, uint32 clusters);
void skgraph_note_page(skgraph_recall *recall, const skgraph_candidate *candidates, int count,
                       int rows);

static inline bool skgraph_is_time_to_judge(const skgraph_recall *recall) {
    return recall->pages >= recall->next_judgement;
}

/* When more rows are wanted. */
static inline void skgraph_judge_again(skgraph_recall *recall) {
    recall->next_judgement = 0;
}

/* For so many rows, whose bounds are likely to be at most the first. None past the second counts.
 */
bool skgraph_is_enough(skgraph_recall *recall, int64 wanted, double likely, double listed);
void skgraph_end_recall(skgraph_recall *recall);

#endif
