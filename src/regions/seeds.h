/* The pairs of two sets, from which the maps that matching tries are started. */
#ifndef RBIR_REGIONS_SEEDS_H
#define RBIR_REGIONS_SEEDS_H

#include "regions/affine.h"
#include "regions/pairs.h"
#include "regions/regionset.h"
#include "regions/sort.h"

#define RBIR_MAX_PAIRS (RBIR_MAX_REGION_ENTRIES * RBIR_MAX_ENTRIES_PER_WORD)
#define RBIR_MAX_SEEDS 128

typedef struct rbir_seeds {
    rbir_region_pair pairs[RBIR_MAX_PAIRS];
    rbir_keyed order[2 * RBIR_MAX_PAIRS];
    int pair_count, count;
    rbir_proposal proposals[RBIR_MAX_SEEDS];
    bool agree[RBIR_MAX_SEEDS][RBIR_MAX_SEEDS];
    int support[RBIR_MAX_SEEDS]; /* how many others agree; 0 once the seed is spent */
} rbir_seeds;

/* Returns false if the sets fail the first check. */
bool rbir_find_pairs(const rbir_regionset *a, const rbir_regionset *b, rbir_seeds *seeds);

/* Makes seeds of the best of the pairs that were found. */
void rbir_choose_seeds(rbir_seeds *seeds);

/*
 * Spends the seed with the most support, if it has that much, and a few that agree with it. Returns
 * them as links, and their number.
 */
int rbir_take_seeds(rbir_seeds *seeds, int least_support, rbir_link *links);

/* Spends the seeds that would only lead to this map again. */
void rbir_discard_seeds(rbir_seeds *seeds, const rbir_affine *map);

#endif
