/*
 * The nearest rows that a round has found, and the candidates that wait to be refined.
 *
 * The farthest of the wanted rows found so far is the limit. The horizon lies some way beyond it. A
 * cluster or row whose lower bound exceeds the horizon is passed over. A row whose bound lies
 * between the two waits, and its signature is read only if the executor asks for more rows. So each
 * further row up to the horizon costs little.
 *
 * Bounds fall well short of distances, so a row whose bound lies just below the limit is seldom a
 * hit. During the walk only the promising rows are read, which lower the limit. Then come the
 * likely ones, and last, but not in a graph search, those that the limit has still not passed.
 */
#ifndef RBIR_SKGRAPH_SEARCH_SHORTLIST_H
#define RBIR_SKGRAPH_SEARCH_SHORTLIST_H

#include "skgraph/search/recall.h"

#include "index/heap.h"
#include "index/sorter.h"

/* Rows are pairs of distance and rbir_tid_key(), which is their order. */
typedef struct skgraph_shortlist {
    skgraph_index *index;
    const skgraph_query *query;
    rbir_pair after;     /* only rows after this one count */
    int64 returned;      /* the rows up to that one */
    rbir_sorter *sorter; /* if set, it takes every row */
    bool is_approximate;
    bool is_next_round_cheap;
    skgraph_recall recall;

    rbir_heap found;   /* the nearest that the round can come to */
    rbir_heap nearest; /* the nearest that are wanted now */
    rbir_pair limit, horizon;
    rbir_pair last_of_few; /* of the rows with the least bounds, which give the first limit */
    bool has_narrowed;     /* the horizon, below the query's radius */
    double stretch;        /* the horizon is at most this many times the limit */

    /* There is always room for the candidates of another page. */
    int waiting, room;
    int judged; /* the waiting before this place were not promising when last looked at */
    skgraph_candidate *candidates;
} skgraph_shortlist;

void skgraph_begin_shortlist(skgraph_shortlist *list, skgraph_index *index,
                             const skgraph_query *query, int most_rows);
void skgraph_end_shortlist(skgraph_shortlist *list);

/* Moves the limit out to so many rows, at most most_rows. */
void skgraph_want_rows(skgraph_shortlist *list, int wanted);
void skgraph_keep_hit(skgraph_shortlist *list, const skgraph_hit *hit);

/* A row with a greater bound is no candidate. */
static inline double skgraph_listed_bound(const skgraph_shortlist *list) {
    return list->is_approximate ? list->horizon.key * list->recall.likely_ratio : list->horizon.key;
}

/* Takes so many candidates that have been written after the waiting ones. */
void skgraph_add_candidates(skgraph_shortlist *list, int count);

/* Of the candidates from this place on. */
void skgraph_refine_promising(skgraph_shortlist *list, int first);

/* After the walk: makes sure of the wanted rows, and sorts them, or gives all to the sorter. */
void skgraph_settle(skgraph_shortlist *list);

/* A row, from the pair that the sorter got. */
rbir_pair skgraph_row_of_sorted(int64 first, int64 second);

#endif
