/*
 * Describes what lies around keypoints. The kernels take a batch at a time, with one region in each
 * vector lane, so that every step is the same arithmetic on arrays.
 */
#ifndef RBIR_REGIONS_DESCRIBE_H
#define RBIR_REGIONS_DESCRIBE_H

#include "regions/scale_space.h"

#define RBIR_BATCH 32

/* A keypoint with one of its directions. */
typedef struct rbir_oriented_point {
    rbir_keypoint keypoint;
    int16_t angle;
    int16_t doubt; /* 0 for the strongest direction, and up to 256 for weaker ones */
    int32_t rank;  /* the keypoint's, in the order of choice */
} rbir_oriented_point;

#define RBIR_DIRECTIONS 32

/* How strongly the gradients around each point lean in each direction. Angles are ignored. */
typedef struct rbir_direction_votes {
    uint16_t votes[RBIR_DIRECTIONS][RBIR_BATCH];
} rbir_direction_votes;

#define RBIR_PATCH_CELLS 4
#define RBIR_GRADIENT_BINS 8
#define RBIR_FEATURES (RBIR_PATCH_CELLS * RBIR_PATCH_CELLS * RBIR_GRADIENT_BINS)

/*
 * As in RootSIFT: the square roots of the shares that the gradients of each direction have in each
 * cell of a grid. Indexed by row, column and bin; rows run along the point's angle. Below 256.
 */
typedef struct rbir_features {
    int16_t values[RBIR_FEATURES][RBIR_BATCH];
    int16_t strengths[RBIR_BATCH]; /* the keypoints' */
} rbir_features;

/* Each reads a whole batch of points. */
RBIR_DECLARE_KERNEL(void, rbir_vote_directions, const rbir_scale_space *space,
                    const rbir_oriented_point *points, rbir_direction_votes *votes);
RBIR_DECLARE_KERNEL(void, rbir_measure_features, const rbir_scale_space *space,
                    const rbir_oriented_point *points, rbir_features *features);

#endif
