/*
 * Finds keypoints: peaks, in place and scale, of the size of the Hessian's determinant. They are
 * blobs where it is positive and saddles where it is negative.
 */

#include <stdlib.h>
#include <string.h>

#include "regions/scale_space.h"

/* 5 x sigma ^ 4, which makes the responses of levels comparable. */
static const uint32_t LEVEL_GAINS[RBIR_BLUR_LEVELS] = {13, 33, 83, 208, 524};

/* A disc that is c gray levels off its ground responds with about 11,000 x c ^ 2. */
#define MIN_RESPONSE (11000 * 2 * 2)
/* For curvatures in the ratio r, this bounds r + 1 / r. */
#define MAX_ELONGATION 8
#define BORDER 2
/* A lenient search takes a peak that the levels beside it outdo by less than a sixteenth. */
#define LENIENCY_SHIFT 4

typedef struct hessian {
    int16_t xx, yy, xy;
} hessian;

/* The responses in three rows of every level. */
typedef struct window {
    uint32_t *rows[RBIR_BLUR_LEVELS][3];
} window;

static inline hessian hessian_at(const uint16_t *at, ptrdiff_t stride) {
    int16_t cross = (int16_t)(at[stride + 1] + at[-stride - 1] - at[stride - 1] - at[-stride + 1]);

    return (hessian){(int16_t)(at[-1] + at[1] - 2 * at[0]),
                     (int16_t)(at[-stride] + at[stride] - 2 * at[0]), (int16_t)(cross >> 2)};
}

static inline int32_t determinant(hessian h) {
    return h.xx * h.yy - h.xy * h.xy;
}

/* The first response, and those from the last column on, are meaningless and never used. */
static void respond(const uint16_t *restrict row, ptrdiff_t stride, uint32_t gain,
                    uint32_t *restrict responses) {
    for (ptrdiff_t x = 0; x < (stride & -RBIR_ROW_BLOCK); x++)
        responses[x] = (uint32_t)abs(determinant(hessian_at(row + x, stride))) * gain;
}

static inline uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static inline uint32_t to_beat(const uint32_t *peaks, int level, int shift) {
    uint32_t beside = larger(peaks[level - 1], peaks[level + 1]);

    return larger(larger(peaks[level], MIN_RESPONSE), beside - (beside >> shift));
}

/* For each level that is searched, the largest of the nine responses in each column around it. */
static void column_peaks(const window *responses, ptrdiff_t stride, int shift,
                         uint32_t *restrict low, uint32_t *restrict middle,
                         uint32_t *restrict high) {
    window local = *responses;

    for (ptrdiff_t x = 0; x < (stride & -RBIR_ROW_BLOCK); x++) {
        uint32_t peaks[RBIR_BLUR_LEVELS];

        for (int level = 0; level < RBIR_BLUR_LEVELS; level++)
            peaks[level] = larger(larger(local.rows[level][0][x], local.rows[level][1][x]),
                                  local.rows[level][2][x]);
        low[x] = to_beat(peaks, 1, shift);
        middle[x] = to_beat(peaks, 2, shift);
        high[x] = to_beat(peaks, 3, shift);
    }
}

static void mark_peaks(const uint32_t *restrict responses, const uint32_t *restrict peaks,
                       ptrdiff_t stride, uint8_t *restrict marks) {
    for (ptrdiff_t x = 0; x < (stride & -RBIR_ROW_BLOCK); x++)
        marks[x] = responses[x] == larger(larger(peaks[x - 1], peaks[x]), peaks[x + 1]);
}

/* Where a parabola through three values peaks, in 256ths of a step from the middle one, up to half.
 */
static inline int32_t vertex(int64_t before, int64_t at, int64_t after) {
    int64_t curve = 2 * at - before - after;

    if (before > at || after > at)
        return after > before ? 128 : -128;
    return curve > 0 ? (int32_t)(128 * (after - before) / curve) : 0;
}

/* One step of Newton's method, which follows a slanting ridge as two parabolas would not. */
static void refine_place(uint32_t *const rows[3], ptrdiff_t x, int32_t *dx, int32_t *dy) {
    int shift = rbir_clamp(12 - __builtin_clz(rows[1][x]), 0, 12);
    int64_t r[3][3];

    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            r[row][column] = rows[row][x + column - 1] >> shift;

    int64_t gx = r[1][2] - r[1][0], xx = 2 * r[1][1] - r[1][0] - r[1][2];
    int64_t gy = r[2][1] - r[0][1], yy = 2 * r[1][1] - r[0][1] - r[2][1];
    int64_t xy = (r[0][2] + r[2][0] - r[0][0] - r[2][2]) / 4;
    int64_t divisor = xx * yy - xy * xy;

    *dx = *dy = 0;
    if (divisor > 0) {
        *dx = rbir_clamp((int32_t)(128 * (yy * gx - xy * gy) / divisor), -192, 192);
        *dy = rbir_clamp((int32_t)(128 * (xx * gy - xy * gx) / divisor), -192, 192);
    }
}

/* An edge curves far more across than along, and a place on it cannot be found again. */
static bool is_on_edge(hessian h) {
    int64_t squares = (int64_t)h.xx * h.xx + h.yy * h.yy + (int64_t)2 * h.xy * h.xy;

    return squares > MAX_ELONGATION * (int64_t)abs(determinant(h));
}

static bool make_keypoint(const rbir_scale_space *space, int index, int level, int x, int y,
                          const window *responses, rbir_keypoint *keypoint) {
    const rbir_octave *octave = &space->octaves[index];
    uint32_t *const *rows = responses->rows[level];
    uint32_t response = rows[1][x];
    int32_t dx, dy;

    /* Of equal neighbors, as drawings have them, only the first counts. */
    if (response == rows[1][x - 1] || response == rows[0][x])
        return false;
    if (is_on_edge(hessian_at(space->samples + octave->levels[level] + y * octave->stride + x,
                              octave->stride)))
        return false;
    refine_place(rows, x, &dx, &dy);

    int32_t steps = RBIR_OCTAVE * level + vertex(responses->rows[level - 1][1][x], response,
                                                 responses->rows[level + 1][1][x]);

    *keypoint = (rbir_keypoint){
        .x = ((x << RBIR_PLACE_BITS) + dx) << index,
        .y = ((y << RBIR_PLACE_BITS) + dy) << index,
        .scale =
            (int16_t)(RBIR_LOG_FIRST_BLUR + index * RBIR_OCTAVE + steps / RBIR_LEVELS_PER_OCTAVE),
        .strength = (int16_t)rbir_log2(response),
    };
    return true;
}

static int search_octave(const rbir_scale_space *space, int index, bool lenient, uint32_t *scratch,
                         rbir_keypoint *keypoints, int capacity) {
    const rbir_octave *octave = &space->octaves[index];
    ptrdiff_t stride = octave->stride, pitch = stride + RBIR_ROW_BLOCK;
    uint32_t *peaks = scratch + 3 * RBIR_BLUR_LEVELS * pitch + RBIR_ROW_BLOCK;
    uint8_t *marks = (uint8_t *)(peaks + RBIR_LEVELS_PER_OCTAVE * pitch);
    int count = 0;

    /* Each turn measures the row below y. */
    for (int y = BORDER - 2; y < octave->height - BORDER; y++) {
        window responses;

        for (int level = 0; level < RBIR_BLUR_LEVELS; level++) {
            for (int row = 0; row < 3; row++)
                responses.rows[level][row] = scratch + (3 * level + (y + row) % 3) * pitch;
            respond(space->samples + octave->levels[level] + (y + 1) * stride, stride,
                    LEVEL_GAINS[level], responses.rows[level][2]);
        }
        if (y < BORDER)
            continue;
        column_peaks(&responses, stride, lenient ? LENIENCY_SHIFT : 31, peaks, peaks + pitch,
                     peaks + 2 * pitch);
        for (int level = 1; level <= RBIR_LEVELS_PER_OCTAVE; level++) {
            const uint8_t *end = marks + octave->width - BORDER;

            mark_peaks(responses.rows[level][1], peaks + (level - 1) * pitch, stride, marks);
            for (const uint8_t *mark = marks + BORDER;
                 count < capacity && (mark = memchr(mark, 1, end - mark)); mark++)
                count += make_keypoint(space, index, level, (int)(mark - marks), y, &responses,
                                       &keypoints[count]);
        }
    }
    return count;
}

int RBIR_THIS_PATH(rbir_find_keypoints)(const rbir_scale_space *space, bool lenient, void *scratch,
                                        rbir_keypoint *keypoints, int capacity) {
    int count = 0;

    for (int index = space->count - 1; index >= 0; index--)
        count += search_octave(space, index, lenient, scratch, keypoints + count, capacity - count);
    return count;
}
