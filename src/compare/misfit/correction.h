/* Fits a prediction's correction, and finds whether the copy's encoder did more than round. */
#ifndef RBIR_COMPARE_CORRECTION_H
#define RBIR_COMPARE_CORRECTION_H

#include "compare/misfit/misfit.h"

#define RBIR_SAMPLED_BLOCKS 40
#define RBIR_FINAL_ROUNDS 8

/* A correction could be bent to fewer, and be wrong everywhere else. */
#define RBIR_LEAST_SAMPLED_BLOCKS 8

/* A mean misfit that the rounding of pixels accounts for. */
#define RBIR_EXACT_FIT 0.25F
#define RBIR_CLEARLY_BETTER 0.97F

typedef struct rbir_block_sample {
    int count;
    struct rbir_sampled_block {
        int32_t number, variation;
    } blocks[RBIR_SAMPLED_BLOCKS + 1]; /* the busiest first; the last is room to drop one */
} rbir_block_sample;

/* Looks at the actual frame only. */
rbir_block_sample rbir_sample_blocks(const rbir_prediction *prediction);

typedef struct rbir_sample_fit {
    float misfit; /* the mean */
    int unfit;    /* blocks */
} rbir_sample_fit;

/* Steps of Gauss and Newton, from the correction that is there. */
rbir_sample_fit rbir_correct(rbir_prediction *prediction, const rbir_block_sample *sample,
                             int rounds);

/* These take the fits with the prediction's is_optimized off, and on. */
bool rbir_may_be_optimized(const rbir_prediction *prediction, rbir_sample_fit rounded);
bool rbir_is_optimized(rbir_sample_fit rounded, rbir_sample_fit optimized);

/* All that, for a prediction that is there in full. Returns the mean misfit, or infinity if there
 * are too few busy blocks. */
float rbir_fit_correction(rbir_prediction *prediction);

#endif
