/* A frame, and what another predicts of it, block by block. */
#ifndef RBIR_COMPARE_PREDICTION_H
#define RBIR_COMPARE_PREDICTION_H

#include "image/blocks.h"

/* Four weights for shift and stretch, and three for sharpening. */
#define RBIR_CORRECTION_TERMS 7

/* A correction reaches this many pixels beyond a block. */
#define RBIR_CORRECTION_REACH 2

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

#endif
