/* Products of 16-bit matrices, for files that are compiled once per vector path. */
#ifndef RBIR_FEATURE_PAIR_PRODUCT_H
#define RBIR_FEATURE_PAIR_PRODUCT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#if defined(__AVX512BW__)
#define RBIR_PAIR_LANES 16
#elif defined(__AVX2__)
#define RBIR_PAIR_LANES 8
#else
#define RBIR_PAIR_LANES 4
#endif

#define RBIR_PRODUCT_ROWS 8

/* A lane holds one 32-bit number or a pair of 16-bit ones. */
typedef int32_t rbir_pair_lanes __attribute__((vector_size(4 * RBIR_PAIR_LANES)));
typedef uint32_t rbir_unsigned_pair_lanes __attribute__((vector_size(4 * RBIR_PAIR_LANES)));

static inline rbir_pair_lanes rbir_multiply_pairs(rbir_pair_lanes a, rbir_pair_lanes b) {
#if defined(__AVX512BW__)
    return (rbir_pair_lanes)_mm512_madd_epi16((__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
    return (rbir_pair_lanes)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#elif defined(__SSE2__)
    return (rbir_pair_lanes)_mm_madd_epi16((__m128i)a, (__m128i)b);
#elif defined(__aarch64__)
    int16x8_t first = (int16x8_t)a, second = (int16x8_t)b;

    return (rbir_pair_lanes)vpaddq_s32(vmull_s16(vget_low_s16(first), vget_low_s16(second)),
                                       vmull_high_s16(first, second));
#else
    rbir_pair_lanes low_a = (rbir_pair_lanes)((rbir_unsigned_pair_lanes)a << 16) >> 16;
    rbir_pair_lanes low_b = (rbir_pair_lanes)((rbir_unsigned_pair_lanes)b << 16) >> 16;

    return low_a * low_b + (a >> 16) * (b >> 16);
#endif
}

/*
 * One block of a product: RBIR_PRODUCT_ROWS rows of left, each of depth numbers, times
 * RBIR_PAIR_LANES columns of right, a matrix of width columns whose rows are interleaved in pairs.
 */
static inline void rbir_multiply_block(const int16_t *left, const int16_t *right, ptrdiff_t depth,
                                       ptrdiff_t width, int32_t *product, ptrdiff_t stride) {
    rbir_pair_lanes sums[RBIR_PRODUCT_ROWS] = {0};

    for (ptrdiff_t step = 0; step < depth; step += 2) {
        rbir_pair_lanes columns;

        memcpy(&columns, right + step * width, sizeof columns);
#pragma GCC unroll 8
        for (int row = 0; row < RBIR_PRODUCT_ROWS; row++) {
            int32_t pair;

            memcpy(&pair, left + row * depth + step, sizeof pair);
            sums[row] += rbir_multiply_pairs(columns, (rbir_pair_lanes){0} + pair);
        }
    }
#pragma GCC unroll 8
    for (int row = 0; row < RBIR_PRODUCT_ROWS; row++) {
        rbir_pair_lanes sum = sums[row];

        memcpy(product + row * stride, &sum, sizeof sum);
    }
}

/* Multiplies rows of left by the first columns of right. The product has the width of right. */
static inline __attribute__((always_inline)) void
rbir_multiply(const int16_t *left, const int16_t *right, ptrdiff_t rows, ptrdiff_t depth,
              ptrdiff_t width, int columns, int32_t *product) {
    for (ptrdiff_t row = 0; row < rows; row += RBIR_PRODUCT_ROWS)
        for (ptrdiff_t column = 0; column < columns; column += RBIR_PAIR_LANES)
            rbir_multiply_block(left + row * depth, right + 2 * column, depth, width,
                                product + row * width + column, width);
}

/*
 * The same for 64 rows, with a result that is ready to be the right side of another product. The
 * shift must bring it within 16 bits.
 */
static inline __attribute__((always_inline)) void
rbir_transform_rows(const int16_t *left, ptrdiff_t depth, const int16_t *right, ptrdiff_t width,
                    int columns, int shift, int16_t *result) {
    for (ptrdiff_t row = 0; row < 64; row += RBIR_PRODUCT_ROWS)
        for (ptrdiff_t column = 0; column < columns; column += RBIR_PAIR_LANES) {
            int32_t block[RBIR_PRODUCT_ROWS][RBIR_PAIR_LANES];

            rbir_multiply_block(left + row * depth, right + 2 * column, depth, width,
                                (int32_t *)block, RBIR_PAIR_LANES);
            for (int pair = 0; pair < RBIR_PRODUCT_ROWS; pair += 2) {
                int16_t *out = result + (row + pair) * width + 2 * column;

#pragma GCC unroll 1
                for (ptrdiff_t lane = 0; lane < RBIR_PAIR_LANES; lane++) {
                    out[2 * lane] = (int16_t)(block[pair][lane] / (1 << shift));
                    out[2 * lane + 1] = (int16_t)(block[pair + 1][lane] / (1 << shift));
                }
            }
        }
}

#endif
