/* Pairs of like regions, and whether they can come from one placing of a picture on another. */
#ifndef RBIR_REGIONS_PAIRS_H
#define RBIR_REGIONS_PAIRS_H

#include "regions/pose.h"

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

/* A pair, with the similarity transform that lays its region of a on its region of b. */
typedef struct rbir_proposal {
    rbir_region_pose a, b;
    int growth; /* in sizes */
    int turn;   /* in angles, after mirroring about the x axis if it does mirror */
    bool mirrors;
} rbir_proposal;

/* The same angle, from minus half a turn up to half a turn. */
static inline int rbir_wrap_angle(int angle) {
    return ((angle + RBIR_POSE_ANGLES / 2) & (RBIR_POSE_ANGLES - 1)) - RBIR_POSE_ANGLES / 2;
}

static inline rbir_proposal rbir_propose(rbir_region_pose a, rbir_region_pose b) {
    bool mirrors = a.flipped != b.flipped;

    return (rbir_proposal){a, b, b.size - a.size, mirrors ? b.angle + a.angle : b.angle - a.angle,
                           mirrors};
}

/* Swapping the proposals, or a and b in both, does not change the answer. */
bool rbir_proposals_agree(const rbir_proposal *first, const rbir_proposal *second);

#endif
