/* JPEG's cosine transform of a block, which keeps its sum of squares. For the kernels. */
#ifndef RBIR_COMPARE_DCT_H
#define RBIR_COMPARE_DCT_H

#include "image/blocks.h"

/* A row of a block. */
typedef float rbir_lanes
    __attribute__((vector_size(RBIR_BLOCK_SIDE * sizeof(float)), aligned(sizeof(float))));

typedef union rbir_square {
    rbir_lanes rows[RBIR_BLOCK_SIDE];
    float all[RBIR_BLOCK_AREA];
} rbir_square;

/* Half the cosines of k x pi / 16. */
#define C1 0.490393F
#define C2 0.461940F
#define C3 0.415735F
#define C4 0.353553F
#define C5 0.277785F
#define C6 0.191342F
#define C7 0.097545F

/* By place, then by frequency; and the other way round. */
static const rbir_square rbir_cosines[2] = {
    {{{C4, C1, C2, C3, C4, C5, C6, C7},
      {C4, C3, C6, -C7, -C4, -C1, -C2, -C5},
      {C4, C5, -C6, -C1, -C4, C7, C2, C3},
      {C4, C7, -C2, -C5, C4, C3, -C6, -C1},
      {C4, -C7, -C2, C5, C4, -C3, -C6, C1},
      {C4, -C5, -C6, C1, -C4, -C7, C2, -C3},
      {C4, -C3, C6, C7, -C4, C1, -C2, C5},
      {C4, -C1, C2, -C3, C4, -C5, C6, -C7}}},
    {{{C4, C4, C4, C4, C4, C4, C4, C4},
      {C1, C3, C5, C7, -C7, -C5, -C3, -C1},
      {C2, C6, -C6, -C2, -C2, -C6, C6, C2},
      {C3, -C7, -C1, -C5, C5, C1, C7, -C3},
      {C4, -C4, -C4, C4, C4, -C4, -C4, C4},
      {C5, -C1, C7, C3, -C3, -C7, C1, -C5},
      {C6, -C2, C2, -C6, -C6, C2, -C2, C6},
      {C7, -C5, C3, -C1, C1, -C3, C5, -C7}}},
};

#undef C1
#undef C2
#undef C3
#undef C4
#undef C5
#undef C6
#undef C7

static inline void rbir_multiply_squares(const rbir_square *a, const rbir_square *b,
                                         rbir_square *restrict product) {
    for (int y = 0; y < RBIR_BLOCK_SIDE; y++) {
        rbir_lanes sum = a->all[y * RBIR_BLOCK_SIDE] * b->rows[0];

        for (int k = 1; k < RBIR_BLOCK_SIDE; k++)
            sum += a->all[y * RBIR_BLOCK_SIDE + k] * b->rows[k];
        product->rows[y] = sum;
    }
}

static inline float rbir_product_of(const rbir_square *a, const rbir_square *b) {
    rbir_lanes sums = a->rows[0] * b->rows[0];

    for (int y = 1; y < RBIR_BLOCK_SIDE; y++)
        sums += a->rows[y] * b->rows[y];
    return ((sums[0] + sums[4]) + (sums[1] + sums[5])) +
           ((sums[2] + sums[6]) + (sums[3] + sums[7]));
}

/* In place. */
static inline void rbir_transform(rbir_square *block, bool is_inverse) {
    rbir_square half;

    rbir_multiply_squares(block, &rbir_cosines[is_inverse], &half);
    rbir_multiply_squares(&rbir_cosines[!is_inverse], &half, block);
}

#endif
