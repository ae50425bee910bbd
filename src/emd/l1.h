/* L1 distances between short byte vectors, whose length is a multiple of 16. */
#ifndef RBIR_EMD_L1_H
#define RBIR_EMD_L1_H

#include <stdint.h>
#include <stdlib.h>

#include "base/vector.h"

/* For kernels. Of a constant length, the compiler makes it SAD instructions. */
static inline int rbir_block_l1(const uint8_t *a, const uint8_t *b, int bytes) {
    int sum = 0;

#pragma GCC unroll 1
    for (int i = 0; i < bytes; i++)
        sum += abs(a[i] - b[i]);
    return sum;
}

RBIR_DECLARE_KERNEL(int, rbir_l1, const uint8_t *a, const uint8_t *b, int bytes);

/*
 * The L1 distances between a point and vectors that lie back to back. Their length is a multiple of
 * RBIR_L1_MANY_BYTES, up to 256, and their count one of RBIR_L1_MANY_COUNT.
 */
#define RBIR_L1_MANY_BYTES 64
#define RBIR_L1_MANY_COUNT 4
RBIR_DECLARE_KERNEL(void, rbir_l1_to_many, const uint8_t *point, const uint8_t *vectors, int bytes,
                    int count, uint16_t *distances);

/* The first place of the least sum of distance and price. Sums are below 2^16, and count at most
 * 2^15. */
RBIR_DECLARE_KERNEL(int, rbir_place_of_least, const uint16_t *distances, const uint16_t *prices,
                    int count);

/* The least L1 distance between the point and any vector from low to high. */
RBIR_DECLARE_KERNEL(int, rbir_l1_to_box, const uint8_t *point, const uint8_t *low,
                    const uint8_t *high, int bytes);

RBIR_DECLARE_KERNEL(void, rbir_widen_box, uint8_t *restrict low, uint8_t *restrict high,
                    const uint8_t *restrict point, int bytes);

RBIR_DECLARE_KERNEL(void, rbir_add_up, uint32_t *restrict sums, const uint8_t *restrict vector,
                    int bytes);

#endif
