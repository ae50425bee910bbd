/* Counts the detail that a frame has beyond what another predicts of it. */
#ifndef RBIR_COMPARE_SURPLUS_H
#define RBIR_COMPARE_SURPLUS_H

#include "base/vector.h"
#include "compare/pixels/pair.h"
#include "image/blocks.h"

/* JPEG's transform of the luma of one block, in the prediction and in the frame. */
typedef struct rbir_block {
    float coefficients[2][RBIR_BLOCK_AREA];
} rbir_block;

/* The first picture of the pair is the prediction. */
RBIR_DECLARE_KERNEL(void, rbir_transform_block, const rbir_pair *pair, int32_t left, int32_t top,
                    rbir_block *block);

typedef struct rbir_surplus {
    /* Coefficients in a block that exceed the prediction by more than rounding explains. */
    float count;
    float error; /* the mean square of the difference */
    /* That of the values which the frame kept, as a share of what rounding to its steps gives. */
    float rounding;
    float sharpness; /* that of the prediction's higher frequencies */
} rbir_surplus;

/*
 * The steps are those of the frame's quantizer. The prediction may be off by that share of a
 * block's whole variation. There is at least one block.
 */
RBIR_DECLARE_KERNEL(rbir_surplus, rbir_count_surplus, const rbir_block *blocks, int count,
                    const float *steps, float margin_share);

/* Raises the steps to those of an earlier saving as JPEG, where the frame's values cluster at them.
 */
RBIR_DECLARE_KERNEL(void, rbir_find_earlier_steps, const rbir_block *blocks, int count,
                    float *steps);

#endif
