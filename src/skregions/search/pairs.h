/*
 * Collects the pairs that a query forms with the rows of one run, and picks the candidates: the
 * rows whose pairs pass the first check of matching.
 *
 * It counts each row's pairs, and keeps them as far as work_mem allows. If they did not all fit,
 * the run is read again for as many rows as do fit, of those whose count alone does not decide.
 */
#ifndef RBIR_SKREGIONS_PAIRS_H
#define RBIR_SKREGIONS_PAIRS_H

#include "skregions/search/query.h"

#include "regions/match.h"

typedef struct skregions_pair {
    uint32 row;
    rbir_region_pair pair;
} skregions_pair;

typedef struct skregions_pairs {
    const skregions_query *query;
    uint32 rows;
    uint8 *counts; /* by row, up to RBIR_MANY_REGION_PAIRS */
    skregions_pair *kept;
    uint32 kept_count, capacity, limit;
    bool has_lost_pairs;

    uint32 first_row, end_row; /* a reading may skip the postings of other rows */

    uint8 *totals; /* the counts of the first reading, if it lost pairs */
    int readings;

    uint32 *candidates; /* rows, in no order */
    uint32 candidate_count;
} skregions_pairs;

void skregions_begin_pairs(skregions_pairs *pairs, const skregions_query *query, uint32 rows);

void skregions_keep_pair(skregions_pairs *pairs, uint32 row, rbir_region_pair pair);

/* Tries a row's entry against the query's entries of the word at that place. */
static inline void skregions_try_entry(skregions_pairs *pairs, int place, uint32 row, uint32 pose,
                                       uint64 signature) {
    const skregions_query *query = pairs->query;

    for (int i = query->starts[place]; i < query->starts[place + 1]; i++) {
        int distance = rbir_signature_distance(signature, query->entries[i].signature);

        if (distance <= RBIR_AGREEING_BITS && pairs->counts[row] < RBIR_MANY_REGION_PAIRS)
            skregions_keep_pair(pairs, row,
                                (rbir_region_pair){pose, query->entries[i].pose, distance});
    }
}

/* After a reading. False if the run must be read again, and this called again. */
bool skregions_pick_candidates(skregions_pairs *pairs);

#endif
