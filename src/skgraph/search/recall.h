/*
 * Which rows are likely to be hits, and when a graph search has read enough.
 *
 * Clusters come nearest first, and yield ever fewer rows that could be hits. The search estimates
 * the share of hits that are still to come, and stops once that is small enough. Where clusters say
 * little, as for a query unlike all rows or an index that has churned, it reads on.
 */
#ifndef RBIR_SKGRAPH_SEARCH_RECALL_H
#define RBIR_SKGRAPH_SEARCH_RECALL_H

#include "skgraph/search/query.h"

typedef struct skgraph_recall {
    double loss; /* the share of hits that may be missed */
    int probes;  /* if not 0, it counts instead */
    /* Of bound over distance, among the rows whose distances are known. */
    double matches, sum_of_ratios, sum_of_squares, greatest_ratio;
    double mean_ratio, likely_ratio; /* a hit is unlikely to have a greater one */
    double deviations;               /* between those two */
    uint32 clusters;                 /* that the search could read */
    uint32 pages, next_judgement;
    int64 rows;               /* on those pages, that pass the filter */
    double nearest, farthest; /* the distances of their centroids */
    /* The rows that have been listed, in the order of their pages. */
    int count, room;
    float *bounds;
    uint32 *seen_on;
} skgraph_recall;

void skgraph_begin_recall(skgraph_recall *recall, const skgraph_index *index,
                          const skgraph_query *query);

static inline void skgraph_note_match(skgraph_recall *recall, const skgraph_match *match) {
    if (match->hit.distance > 0) {
        /* A bound exceeds the distance if the row's slot has been reused since. */
        double ratio = Min(1, match->bound / match->hit.distance);

        recall->matches++;
        recall->sum_of_ratios += ratio;
        recall->sum_of_squares += ratio * ratio;
        recall->greatest_ratio = Max(recall->greatest_ratio, ratio);
    }
}

/* Brings the mean and the likely ratio up to date. */
void skgraph_weigh_matches(skgraph_recall *recall);

/* If not, among so few clusters, the search may as well be exact. */
bool skgraph_may_stop_early(const skgraph_recall *recall);
void skgraph_note_page(skgraph_recall *recall, const skgraph_candidate *candidates, int count,
                       int rows, double to_centroid);

static inline bool skgraph_is_time_to_judge(const skgraph_recall *recall) {
    return recall->pages >= recall->next_judgement;
}

/* When more rows are wanted. */
static inline void skgraph_judge_again(skgraph_recall *recall) {
    recall->next_judgement = 0;
}

/* For so many rows, of which the farthest lies at the limit. */
bool skgraph_is_enough(skgraph_recall *recall, int64 wanted, double limit);
void skgraph_end_recall(skgraph_recall *recall);

#endif
