/* Whether two sets of regions show a shared part, and where. */
#ifndef RBIR_REGIONS_MATCH_H
#define RBIR_REGIONS_MATCH_H

#include "regions/regionset.h"

#define RBIR_AGREEING_BITS 14

/* An entry of one set and an entry of another, with equal words and agreeing signatures. */
typedef struct rbir_region_pair {
    uint32_t a_pose, b_pose;
    int distance; /* between the signatures, at most RBIR_AGREEING_BITS */
} rbir_region_pair;

static inline int rbir_signature_distance(uint64_t a, uint64_t b) {
    return __builtin_popcountll(a ^ b);
}

/* The first check is false for fewer pairs than this. */
#define RBIR_MIN_REGION_PAIRS 2
/* It is true for this many or more, and does not read them. */
#define RBIR_MANY_REGION_PAIRS 64

/*
 * The first check, which an index runs on all the pairs of two sets. It is true whenever the sets
 * share a part. Neither the order of the pairs nor which set is called a changes the answer.
 */
bool rbir_pairs_may_match(const rbir_region_pair *pairs, int count);

/* Without a shared part, all is zero. */
typedef struct rbir_shared_part {
    bool is_shared;
    bool mirrored;
    int matches;           /* regions that agree and lie on each other */
    rbir_box a_box, b_box; /* in the pixels of each upright image */
} rbir_shared_part;

/* A workspace is aligned as malloc's memory is, needs no clearing, and may be used again. */
size_t rbir_match_workspace_bytes(void);

/* Swapping the sets only swaps the boxes. Returns part->is_shared. */
bool rbir_match(const rbir_regionset *a, const rbir_regionset *b, void *workspace,
                rbir_shared_part *part);

#endif
