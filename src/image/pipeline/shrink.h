/*
 * The resampler: a tent filter as wide as two output pixels, or as two samples when it enlarges.
 *
 * Nothing is rounded between the two axes, and a mirrored axis has mirrored weights. So the eight
 * orientations of an image give the same pixels exactly, and an image may arrive in parts, in any
 * order, as the passes of an interlaced file do.
 */
#ifndef RBIR_IMAGE_SHRINK_H
#define RBIR_IMAGE_SHRINK_H

#include <stdlib.h>

#include "base/integers.h"
#include "base/vector.h"
#include "image/pipeline/canvas.h"

/* Rows are shrunk this many at a time, each in its own vector lane. */
#define RBIR_STRIP 16
#define RBIR_VECTOR_BYTES 64

#ifdef __clang__
#define RBIR_SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define RBIR_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (__typeof__(a)){__VA_ARGS__})
#endif

/*
 * Where the samples of a layer lie along one axis. The axis is cut into cells of `pixels` / `cells`
 * pixels each, and the layer has a sample for `count` of them: start, start + step, and so on.
 */
typedef struct rbir_grid {
    int32_t pixels, cells;
    int32_t start, step, count;
} rbir_grid;

/* Output i is the sum over first[i] <= s < end[i] of sample s x weights[i x span + s - base]. */
typedef struct rbir_taps {
    int32_t outputs;
    int32_t span; /* even */
    int32_t *first;
    int32_t *end;
    int16_t *weights;
    bool copies; /* output i is just sample first[0] + i */
} rbir_taps;

/* The sample that an output's weights start at. It is even, since samples are weighed in pairs. */
static inline int32_t rbir_taps_base(const rbir_taps *taps, int32_t output) {
    return taps->first[output] & ~1;
}

/* The taps of `count` outputs from `first` on. */
static inline rbir_taps rbir_some_taps(const rbir_taps *taps, int32_t first, int32_t count) {
    return (rbir_taps){count,
                       taps->span,
                       taps->first + first,
                       taps->end + first,
                       taps->weights + (size_t)first * taps->span,
                       taps->copies};
}

/* Maps pixels from <= x < to onto the outputs. Returns false if memory ran out. */
bool rbir_make_taps(rbir_taps *taps, rbir_grid grid, int32_t from, int32_t to, int32_t outputs);
void rbir_free_taps(rbir_taps *taps);

/* Consecutive rows of one plane of a layer. */
typedef struct rbir_rows {
    const uint8_t *samples; /* readable up to a whole strip, and a vector past each row's end */
    size_t stride;
    int32_t first;
    int32_t count;
} rbir_rows;

/* The scratch memory that rbir_shrink_rows needs. */
static inline size_t rbir_shrink_scratch_bytes(const rbir_taps *across) {
    size_t samples = across->end[across->outputs - 1] - rbir_taps_base(across, 0);

    return RBIR_STRIP * (sizeof(int16_t) * (samples + across->span + RBIR_VECTOR_BYTES) +
                         sizeof(uint32_t) * rbir_round_up(across->outputs, RBIR_STRIP));
}

/* Adds the rows' share to a plane of a canvas. The scratch memory is aligned. */
RBIR_DECLARE_KERNEL(void, rbir_shrink_rows, const rbir_rows *rows, const rbir_taps *across,
                    const rbir_taps *down, uint32_t *sums, void *scratch);

#endif
