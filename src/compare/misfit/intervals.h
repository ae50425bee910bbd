/* What an encoder may have been given, to judge by what it wrote. A part of misfit.simd.c. */
#ifndef RBIR_COMPARE_INTERVALS_H
#define RBIR_COMPARE_INTERVALS_H

#include <math.h>

#include "base/integers.h"
#include "compare/pixels/dct.h"
#include "compare/misfit/prediction.h"
#include "compare/pixels/pair.h"

enum { SIDE = RBIR_BLOCK_SIDE, AREA = RBIR_BLOCK_AREA };

/* Covers the rounding of pixels and of color conversions. */
#define MARGIN 0.75F

/* An optimizing encoder weighs the square of its error against the bits that it saves. */
#define BITS_PER_SQUARE_STEP 19
#define BITS_OF_A_VALUE 24
#define BITS_OF_A_STEP 6
#define MASKING 300.0F

#define WHITE 253.5F
#define MOST_OVERSHOOT 31
#define RIM 2 /* pixels */
#define MOST_ON_RIM 32
#define FREEDOM_ROUNDS 6
#define OVERRELAXATION 1.5F

/* In steps, towards zero. Such an encoder gives up more in a busy block, where it shows less. */
static inline float reach_for(float bits, float activity) {
    return sqrtf(0.25F +
                 bits * (1 + activity * activity / (MASKING * MASKING)) / BITS_PER_SQUARE_STEP);
}

static inline void take_intervals(const rbir_prediction *self, const rbir_square *actual,
                                  const rbir_square *predicted, rbir_square *restrict misfit) {
    const float *steps = self->blocks.steps;
    float to_zero = 0.5F, to_less = 0.5F;

    if (self->is_optimized) {
        rbir_square detail = *predicted;

        detail.all[0] = 0;

        float activity = sqrtf(rbir_product_of(&detail, &detail));

        to_zero = reach_for(BITS_OF_A_VALUE, activity);
        to_less = reach_for(BITS_OF_A_STEP, activity);
    }
    for (int i = 0; i < AREA; i++) {
        float value = actual->all[i], gap = value - predicted->all[i];
        float inward = i == 0 ? 0.5F : value == 0 ? to_zero : to_less;
        float below = (value >= 0 ? inward : 0.5F) * steps[i] + MARGIN;
        float above = (value <= 0 ? inward : 0.5F) * steps[i] + MARGIN;

        misfit->all[i] = gap - rbir_greater(-below, rbir_lesser(gap, above));
    }
}

/* By how much each pixel of what was saved may have been darker or lighter than predicted. */
typedef struct freedom {
    rbir_square down, up;
} freedom;

/*
 * Resizers differ along the edges, and encoders in how they fill a block beyond them. Some also
 * raise white further, so that decoders cut off the ringing around print.
 */
static inline bool find_freedom(const rbir_prediction *self, int32_t number,
                                const rbir_square *pixels, freedom *restrict freedom) {
    const rbir_blocks *blocks = &self->blocks;
    bool overshoots = self->is_optimized && blocks->channel == RBIR_Y;
    bool is_inner = rbir_is_inner_block(self, number);
    int whites = 0;

    if (is_inner && !overshoots)
        return false;
    for (int i = 0; i < AREA; i++) {
        freedom->down.all[i] = 0;
        freedom->up.all[i] = overshoots && pixels->all[i] > WHITE ? MOST_OVERSHOOT : 0;
        whites += pixels->all[i] > WHITE;
    }
    if (is_inner)
        return whites > 0 && whites < AREA;

    rbir_box box = rbir_box_of_block(blocks, number);
    int32_t rim = self->is_resized ? RIM : 0;

    for (int i = 0; i < AREA; i++) {
        int32_t x = box.left + i % SIDE * blocks->span[0], y = box.top + i / SIDE * blocks->span[1];
        int32_t inside = rbir_min(rbir_min(x, self->actual->width - x - blocks->span[0]),
                                  rbir_min(y, self->actual->height - y - blocks->span[1]));

        if (inside < rim)
            freedom->down.all[i] = freedom->up.all[i] = inside < 0 ? UINT8_MAX : MOST_ON_RIM;
    }
    return true;
}

/* Moves the pixels towards the intervals and back within their freedom, in turns. */
static inline void use_freedom(const rbir_prediction *self, const rbir_square *actual,
                               const rbir_square *pixels, const freedom *freedom,
                               rbir_square *restrict misfit) {
    rbir_square moves = {0};

    for (int round = 0; round < FREEDOM_ROUNDS && rbir_product_of(misfit, misfit) > 1; round++) {
        rbir_square moved;

        rbir_transform(misfit, true);
        for (int i = 0; i < AREA; i++) {
            float move = moves.all[i] + OVERRELAXATION * misfit->all[i];

            moves.all[i] =
                rbir_greater(-freedom->down.all[i], rbir_lesser(move, freedom->up.all[i]));
            moved.all[i] = pixels->all[i] + moves.all[i];
        }
        rbir_transform(&moved, false);
        take_intervals(self, actual, &moved, misfit);
    }
}

#endif
