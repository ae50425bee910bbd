/*
 * A JPEG says of each coefficient in which interval it lay before it was rounded. A prediction of
 * what was saved must lie there too, so rounding hides far less than its noise in the pixels
 * suggests. A block's misfit is what lies outside. In other formats the intervals are points, and
 * for an optimizing encoder they reach farther from zero.
 */
#ifndef RBIR_COMPARE_MISFIT_H
#define RBIR_COMPARE_MISFIT_H

#include "base/vector.h"
#include "image/blocks.h"

/* Four weights for shift and stretch, and three for sharpening. */
#define RBIR_CORRECTION_TERMS 7

/* A correction reaches this many pixels beyond a block. */
#define RBIR_CORRECTION_REACH 2

/* A frame, and what the other predicts of it. */
typedef struct rbir_prediction {
    const rbir_raster *actual;
    rbir_blocks blocks; /* of the actual frame */
    const rbir_raster *predicted;
    bool is_resized;
    bool drops_detail;                       /* see pair.h */
    bool is_optimized;                       /* its encoder did more than round, as mozjpeg does */
    float correction[RBIR_CORRECTION_TERMS]; /* a filter for the whole of the predicted */
} rbir_prediction;

/* In pixels. */
static inline rbir_box rbir_box_of_block(const rbir_blocks *blocks, int32_t number) {
    int32_t wide = RBIR_BLOCK_SIDE * blocks->span[0], high = RBIR_BLOCK_SIDE * blocks->span[1];
    int32_t left = blocks->left + number % blocks->across * wide;
    int32_t top = blocks->top + number / blocks->across * high;

    return (rbir_box){left, top, left + wide, top + high};
}

/* Whether its correction stays within the picture. */
static inline bool rbir_is_inner_block(const rbir_prediction *prediction, int32_t number) {
    rbir_box box = rbir_box_of_block(&prediction->blocks, number);

    return box.left >= RBIR_CORRECTION_REACH && box.top >= RBIR_CORRECTION_REACH &&
           box.right + RBIR_CORRECTION_REACH <= prediction->actual->width &&
           box.bottom + RBIR_CORRECTION_REACH <= prediction->actual->height;
}

/* Sums of products for a step of least squares. The last index stands for the misfit. */
typedef struct rbir_misfit_moments {
    double sums[RBIR_CORRECTION_TERMS + 1][RBIR_CORRECTION_TERMS + 1]; /* the lower triangle */
    int unfit;                                                         /* blocks */
    double norms; /* the sum of the blocks' roots of their sums of squares */
} rbir_misfit_moments;

/* For luma. A block counts the less the worse it fits, lest a change steer the correction. */
RBIR_DECLARE_KERNEL(void, rbir_add_misfit_moments, const rbir_prediction *prediction,
                    int32_t number, rbir_misfit_moments *moments);

/* In levels of 255. */
typedef struct rbir_misfit {
    float activity; /* the root of the sum of squares of the predicted detail */
    float peak;     /* the same of the misfit, in its worst 2 x 2 pixels */
    float spot;     /* half the sum of the misfit in the 2 x 2 pixels where that is greatest */
    float multiple; /* of JPEG's usual table, that an earlier saving would have needed */
    float offset;   /* its mean, which that multiple leaves out */
    float level;    /* the mean of the prediction, from 0 to 255 in any channel */
} rbir_misfit;

RBIR_DECLARE_KERNEL(rbir_misfit, rbir_measure_misfit, const rbir_prediction *prediction,
                    int32_t number);

#endif
