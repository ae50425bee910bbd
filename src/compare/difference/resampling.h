/* Finds how the pictures of a pair were resampled differently. */
#ifndef RBIR_COMPARE_RESAMPLING_H
#define RBIR_COMPARE_RESAMPLING_H

#include "compare/difference/difference.h"

#define RBIR_MOST_SAMPLED_TILES 32

/* Tiles from all over a picture, none of them flat. */
typedef struct rbir_tile_sample {
    int count;
    int32_t left[RBIR_MOST_SAMPLED_TILES], top[RBIR_MOST_SAMPLED_TILES];
} rbir_tile_sample;

/* Looks at the second picture only. */
rbir_tile_sample rbir_sample_tiles(const rbir_pair *pair);

typedef struct rbir_fit {
    rbir_resampling resampling;
    float shift; /* the root mean square over the picture's edges, in pixels */
    /* The share by which detail of 4 pixels' period is weaker in one picture: positive if in the
     * second. */
    float softening;
    float error; /* the mean square of what a mere change of sharpness leaves */
} rbir_fit;

rbir_fit rbir_fit_resampling(const rbir_pair *pair, const rbir_tile_sample *sample,
                             rbir_tile_workspace *workspace);

#endif
