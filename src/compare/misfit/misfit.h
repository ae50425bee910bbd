/*
 * A JPEG says of each coefficient in which interval it lay before it was rounded. A prediction of
 * what was saved must lie there too, so rounding hides far less than its noise in the pixels
 * suggests. A block's misfit is what lies outside. In other formats the intervals are points, and
 * for an optimizing encoder they reach farther from zero.
 */
#ifndef RBIR_COMPARE_MISFIT_H
#define RBIR_COMPARE_MISFIT_H

#include "base/vector.h"
#include "compare/misfit/prediction.h"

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
