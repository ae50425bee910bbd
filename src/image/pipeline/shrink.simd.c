/*
 * The resampler's inner loops. A strip of rows is transposed, so that a vector holds the same pair
 * of samples from every row, and narrowing all the rows takes one multiply-add per pair of weights.
 */
#include "image/pipeline/shrink.h"

#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

/* These loops take turns with a scalar decoder, which 512-bit multiplies slow by lowering the
 * clock. */
#if defined(__AVX2__)
#define LANES 8
#define ZIP_LOW 0, 8, 1, 9, 2, 10, 3, 11
#define ZIP_HIGH 4, 12, 5, 13, 6, 14, 7, 15
#else
#define LANES 4
#define ZIP_LOW 0, 4, 1, 5
#define ZIP_HIGH 2, 6, 3, 7
#endif

#define UNROLLED _Pragma("GCC unroll 16")

typedef uint32_t words __attribute__((vector_size(4 * LANES), may_alias));

/* Widens 2 x LANES samples to 16 bits, which puts a pair in each word. */
static inline words load_pairs(const uint8_t *samples) {
#if defined(__AVX2__)
    return (words)_mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)samples));
#else
    uint8_t __attribute__((vector_size(2 * LANES))) narrow;

    memcpy(&narrow, samples, sizeof narrow);
    return (words) __builtin_convertvector(narrow,
                                           uint16_t __attribute__((vector_size(4 * LANES))));
#endif
}

static inline words weigh_pairs(words pairs, const int16_t *two_weights) {
    uint32_t both;

    memcpy(&both, two_weights, sizeof both);

    words weights = (words){0} + both;

#if defined(__AVX2__)
    return (words)_mm256_madd_epi16((__m256i)pairs, (__m256i)weights);
#elif defined(__x86_64__)
    return (words)_mm_madd_epi16((__m128i)pairs, (__m128i)weights);
#elif defined(__aarch64__)
    uint16x8_t a = (uint16x8_t)pairs;
    uint16x8_t b = (uint16x8_t)weights;

    return (words)vpaddq_u32(vmull_u16(vget_low_u16(a), vget_low_u16(b)), vmull_high_u16(a, b));
#else
    return (pairs & 0xffff) * (weights & 0xffff) + (pairs >> 16) * (weights >> 16);
#endif
}

/* Interleaving the two halves of a square, once per bit of an index, transposes it. */
static inline __attribute__((always_inline)) void transpose(words square[LANES]) {
    UNROLLED
    for (int round = 0; round < __builtin_ctz(LANES); round++) {
        words zipped[LANES];

        UNROLLED
        for (size_t i = 0; i < LANES / 2; i++) {
            zipped[2 * i] = RBIR_SHUFFLE(square[i], square[i + LANES / 2], ZIP_LOW);
            zipped[2 * i + 1] = RBIR_SHUFFLE(square[i], square[i + LANES / 2], ZIP_HIGH);
        }
        UNROLLED
        for (int i = 0; i < LANES; i++)
            square[i] = zipped[i];
    }
}

static void gather_columns(const uint8_t *samples, size_t stride, size_t pairs, words *columns) {
    for (size_t pair = 0; pair < pairs; pair += LANES) {
        words square[LANES];

        UNROLLED
        for (int row = 0; row < LANES; row++)
            square[row] = load_pairs(samples + row * stride + 2 * pair);
        transpose(square);
        UNROLLED
        for (int i = 0; i < LANES; i++)
            columns[pair + i] = square[i];
    }
}

static inline __attribute__((always_inline)) void narrow_with_span(const words *columns,
                                                                   const rbir_taps *across,
                                                                   size_t span, size_t row_vectors,
                                                                   words *narrowed) {
    int32_t origin = rbir_taps_base(across, 0);
    const int16_t *weights = across->weights;
    const int32_t *first = across->first;

    for (size_t vector = 0; vector < row_vectors; vector++) {
        words square[LANES];

        UNROLLED
        for (int i = 0; i < LANES; i++, weights += span) {
            const words *pairs = columns + ((*first++ - origin) >> 1);
            words sum = weigh_pairs(pairs[0], weights);

            for (size_t pair = 1; pair < span / 2; pair++)
                sum += weigh_pairs(pairs[pair], weights + 2 * pair);
            square[i] = sum;
        }
        transpose(square);
        UNROLLED
        for (int row = 0; row < LANES; row++)
            narrowed[row * row_vectors + vector] = square[row];
    }
}

/* The spans that JPEG planes mostly have get loops of a known length. */
static void narrow(const words *columns, const rbir_taps *across, size_t row_vectors,
                   words *narrowed) {
    if (across->span == 4)
        narrow_with_span(columns, across, 4, row_vectors, narrowed);
    else if (across->span == 6)
        narrow_with_span(columns, across, 6, row_vectors, narrowed);
    else if (across->span == 8)
        narrow_with_span(columns, across, 8, row_vectors, narrowed);
    else
        narrow_with_span(columns, across, across->span, row_vectors, narrowed);
}

/* The first output that takes anything from this row or a later one. */
static int32_t first_output(const rbir_taps *down, int32_t row) {
    int32_t low = 0;

    for (int32_t high = down->outputs; low < high;) {
        int32_t middle = (low + high) / 2;

        if (down->end[middle] <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline __attribute__((always_inline)) void add_rows(const words *restrict narrowed,
                                                           const int16_t *weights, int32_t rows,
                                                           size_t row_vectors,
                                                           words *restrict sums) {
    for (int32_t row = 0; row < rows; row++)
        for (size_t vector = 0; vector < row_vectors; vector++)
            sums[vector] += narrowed[row * row_vectors + vector] * (uint32_t)weights[row];
}

static void spread(const words *narrowed, int32_t top, int32_t bottom, const rbir_taps *down,
                   size_t row_vectors, words *sums) {
    for (int32_t y = first_output(down, top); y < down->outputs && down->first[y] < bottom; y++) {
        int32_t first = rbir_max(top, down->first[y]);
        int32_t rows = rbir_min(bottom, down->end[y]) - first;
        const words *from = narrowed + (first - top) * row_vectors;
        const int16_t *weights =
            down->weights + (size_t)y * down->span + (first - rbir_taps_base(down, y));

        /* With a known width, the sums stay in registers. */
        if (row_vectors == RBIR_SIDE / LANES)
            add_rows(from, weights, rows, RBIR_SIDE / LANES, sums + y * row_vectors);
        else
            add_rows(from, weights, rows, row_vectors, sums + y * row_vectors);
    }
}

static void add_samples(const uint8_t *restrict samples, size_t count, uint32_t *restrict sums) {
    for (size_t x = 0; x < count; x++)
        sums[x] += (uint32_t)samples[x] << RBIR_CANVAS_BITS;
}

static void copy_rows(const rbir_rows *rows, const rbir_taps *across, const rbir_taps *down,
                      uint32_t *sums) {
    size_t stride = rbir_round_up(across->outputs, RBIR_STRIP);
    int32_t top = down->first[0];
    int32_t end = rbir_min(rows->first + rows->count, top + down->outputs);

    for (int32_t row = rbir_max(rows->first, top); row < end; row++)
        add_samples(rows->samples + (row - rows->first) * rows->stride + across->first[0],
                    across->outputs, sums + (row - top) * stride);
}

void RBIR_THIS_PATH(rbir_shrink_rows)(const rbir_rows *rows, const rbir_taps *across,
                                      const rbir_taps *down, uint32_t *sums, void *scratch) {
    int32_t origin = rbir_taps_base(across, 0);
    size_t pairs = (across->end[across->outputs - 1] - origin + 1) / 2;
    size_t row_vectors = rbir_round_up(across->outputs, RBIR_STRIP) / LANES;
    words *narrowed = scratch;
    words *columns = narrowed + RBIR_STRIP * row_vectors;

    if (across->copies && down->copies) {
        copy_rows(rows, across, down, sums);
        return;
    }
    for (int32_t strip = 0; strip < rows->count; strip += RBIR_STRIP) {
        int32_t count = rbir_min(RBIR_STRIP, rows->count - strip);
        int32_t top = rows->first + strip;

        if (top + count <= down->first[0] || top >= down->end[down->outputs - 1])
            continue;
        for (int32_t row = 0; row < count; row += LANES) {
            gather_columns(rows->samples + (strip + row) * rows->stride + origin, rows->stride,
                           pairs, columns);
            narrow(columns, across, row_vectors, narrowed + row * row_vectors);
        }
        spread(narrowed, top, top + count, down, row_vectors, (words *)sums);
    }
}
