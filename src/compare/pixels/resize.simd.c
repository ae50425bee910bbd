/* Shrinks down the columns and along the rows. Down first is the faster. */
#include "compare/pixels/resize.h"

#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "base/integers.h"

#define WEIGHT_BITS RBIR_RESIZE_WEIGHT_BITS
#define SAMPLE_BITS RBIR_RESIZE_SAMPLE_BITS
#define WHITE (UINT8_MAX << SAMPLE_BITS)

static inline int32_t rounded(int32_t sum, int bits) {
    return (sum + (1 << (bits - 1))) >> bits;
}

static void shrink_down(const rbir_resizer *self, const uint8_t *plane, int32_t y, int32_t left,
                        int32_t right) {
    const rbir_resize_axis *down = &self->axes[1];
    int32_t *restrict sums = self->sums;
    int16_t *restrict row = self->row;
    int bits = self->in_linear_light ? WEIGHT_BITS : WEIGHT_BITS - SAMPLE_BITS;

    memset(sums + left, 0, (right - left) * sizeof *sums);
    for (int32_t k = 0; k < down->count[y]; k++) {
        const uint8_t *restrict line = plane + (size_t)(down->first[y] + k) * self->source->width;
        int16_t weight = down->weights[(size_t)y * down->span + k];

        if (self->in_linear_light)
            for (int32_t x = left; x < right; x++)
                sums[x] += weight * self->to_linear[line[x]];
        else
            for (int32_t x = left; x < right; x++)
                sums[x] += weight * (int16_t)line[x];
    }

    int32_t low = self->passes == RBIR_DOWN_FIRST ? 0 : INT16_MIN;
    int32_t high = self->passes == RBIR_DOWN_FIRST ? WHITE : INT16_MAX;

    for (int32_t x = left; x < right; x++)
        row[x] = (int16_t)rbir_clamp(rounded(sums[x], bits), low, high);
}

static inline int32_t weighed(const int16_t *row, const rbir_resize_axis *across, int32_t x) {
    const int16_t *samples = row + across->first[x];
    const int16_t *weights = across->weights + (size_t)x * across->span;
    int32_t sum = 0;

    for (int32_t k = 0; k < across->count[x]; k++)
        sum += samples[k] * weights[k];
    return sum;
}

#ifdef __AVX2__
/* Eight partial sums of one output. */
static inline __m256i weighed_in_lanes(const int16_t *row, const rbir_resize_axis *across,
                                       int32_t x) {
    const __m256i_u *samples = (const __m256i_u *)(row + across->first[x]);
    const __m256i_u *weights = (const __m256i_u *)(across->weights + (size_t)x * across->span);
    __m256i sums = _mm256_madd_epi16(samples[0], weights[0]);

    for (int32_t k = 1; k < across->span / RBIR_RESIZE_LANES; k++)
        sums = _mm256_add_epi32(sums, _mm256_madd_epi16(samples[k], weights[k]));
    return sums;
}

/* Each half holds a partial sum of each of four outputs. */
static inline __m256i weighed_by_four(const int16_t *row, const rbir_resize_axis *across,
                                      int32_t x) {
    return _mm256_hadd_epi32(
        _mm256_hadd_epi32(weighed_in_lanes(row, across, x), weighed_in_lanes(row, across, x + 1)),
        _mm256_hadd_epi32(weighed_in_lanes(row, across, x + 2),
                          weighed_in_lanes(row, across, x + 3)));
}
#endif

static void shrink_across(const rbir_resizer *self, int32_t left, int32_t right,
                          uint8_t *restrict line) {
    const rbir_resize_axis across = self->axes[0];
    const int16_t *row = self->row;
    int32_t *restrict sums = self->sums;
    int32_t x = left;

#ifdef __AVX2__
    for (; x + 4 <= right; x += 4) {
        __m256i halves = weighed_by_four(row, &across, x);

        _mm_storeu_si128(
            (__m128i_u *)(sums + x),
            _mm_add_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)));
    }
#endif
    for (; x < right; x++)
        sums[x] = weighed(row, &across, x);
    for (x = left; x < right; x++)
        sums[x] = rbir_clamp(rounded(sums[x], WEIGHT_BITS), 0, WHITE);
    if (self->in_linear_light)
        for (x = left; x < right; x++)
            line[x] = self->from_linear[sums[x]];
    else
        for (x = left; x < right; x++)
            line[x] = (uint8_t)rounded(sums[x], SAMPLE_BITS);
}

static inline uint8_t *ring_row(const rbir_resizer *self, int32_t y) {
    return self->ring + (size_t)(y % self->axes[1].span) * self->target->width;
}

static void fill_ring_row(const rbir_resizer *self, const uint8_t *plane, int32_t y, int32_t left,
                          int32_t right, rbir_box part) {
    const uint8_t *restrict line = plane + (size_t)y * self->source->width;
    int16_t *restrict row = self->row;

    for (int32_t x = left; x < right; x++)
        row[x] = (int16_t)(line[x] << SAMPLE_BITS);
    shrink_across(self, part.left, part.right, ring_row(self, y));
}

static void shrink_ring_down(const rbir_resizer *self, int32_t y, rbir_box part,
                             uint8_t *restrict result) {
    const rbir_resize_axis *down = &self->axes[1];
    int32_t *restrict sums = self->sums;

    memset(sums + part.left, 0, (part.right - part.left) * sizeof *sums);
    for (int32_t k = 0; k < down->count[y]; k++) {
        const uint8_t *restrict line = ring_row(self, down->first[y] + k);
        int16_t weight = down->weights[(size_t)y * down->span + k];

        for (int32_t x = part.left; x < part.right; x++)
            sums[x] += weight * (int16_t)line[x];
    }
    for (int32_t x = part.left; x < part.right; x++)
        result[x] = (uint8_t)rbir_clamp(rounded(sums[x], WEIGHT_BITS), 0, UINT8_MAX);
}

void RBIR_THIS_PATH(rbir_resize)(const rbir_resizer *self, int plane, rbir_box part) {
    const rbir_resize_axis *across = &self->axes[0], *down = &self->axes[1];
    const rbir_raster *source = self->source, *target = self->target;
    const uint8_t *samples = source->planes + (size_t)plane * source->height * source->width;
    int32_t left = across->first[part.left];
    int32_t right = across->first[part.right - 1] + across->count[part.right - 1];

    for (int32_t y = part.top, next = 0; y < part.bottom; y++) {
        uint8_t *result = target->planes + ((size_t)plane * target->height + y) * target->width;

        if (self->passes != RBIR_ACROSS_FIRST) {
            shrink_down(self, samples, y, left, right);
            shrink_across(self, part.left, part.right, result);
            continue;
        }
        for (next = rbir_max(next, down->first[y]); next < down->first[y] + down->count[y]; next++)
            fill_ring_row(self, samples, next, left, right, part);
        shrink_ring_down(self, y, part, result);
    }
}
