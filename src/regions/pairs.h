/* Whether two pairs of regions can come from one placing of a picture on another. */
#ifndef RBIR_REGIONS_PAIRS_H
#define RBIR_REGIONS_PAIRS_H

#include "regions/match.h"
#include "regions/pose.h"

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
