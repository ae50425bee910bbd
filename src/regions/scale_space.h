/* A raster under ever wider Gaussian blurs, and the blobs and saddles that stand out in it. */
#ifndef RBIR_REGIONS_SCALE_SPACE_H
#define RBIR_REGIONS_SCALE_SPACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/vector.h"
#include "regions/fixed.h"

/*
 * Level l of an octave has a blur of 1.27 x 2 ^ (l / 3) of its pixels, and pixel (x, y) of octave o
 * is pixel (x, y) x 2 ^ o of the raster. Keypoints are sought in all levels but the outer two.
 */
#define RBIR_LEVELS_PER_OCTAVE 3
#define RBIR_BLUR_LEVELS (RBIR_LEVELS_PER_OCTAVE + 2)
#define RBIR_LOG_FIRST_BLUR 88
#define RBIR_MAX_OCTAVES 8
#define RBIR_MIN_OCTAVE_SIDE 8

/* Rows are padded to a multiple of this many samples, and are worked on to their padded end. */
#define RBIR_ROW_BLOCK 32

typedef struct rbir_octave {
    int32_t width, height, stride;
    int32_t levels[RBIR_BLUR_LEVELS]; /* where each starts among the samples */
} rbir_octave;

typedef struct rbir_scale_space {
    int count;
    rbir_octave octaves[RBIR_MAX_OCTAVES];
    uint16_t *samples; /* 128 to a gray level; a row block past the last is readable */
} rbir_scale_space;

/* Places in a raster have this many fractional bits. A pixel's center is a whole number. */
#define RBIR_PLACE_BITS 8

typedef struct rbir_keypoint {
    int32_t x, y;
    int16_t scale;    /* the logarithm of sigma, in the raster's pixels */
    int16_t strength; /* the logarithm of the response */
} rbir_keypoint;

/* The scratch memory that the two kernels below need. It is aligned like the samples. */
static inline size_t rbir_scale_space_scratch_bytes(int32_t stride) {
    return (3 * RBIR_BLUR_LEVELS + 4) * (stride + 2 * RBIR_ROW_BLOCK) * sizeof(uint32_t);
}

/* Fills the samples of a space whose octaves are laid out. */
RBIR_DECLARE_KERNEL(void, rbir_blur_octaves, const uint8_t *pixels, const rbir_scale_space *space,
                    void *scratch);

/*
 * Finds the peaks of the Hessian's determinant, coarse octaves first, and returns their number. A
 * lenient search also finds those that only just fail to peak in scale, and may in a copy.
 */
RBIR_DECLARE_KERNEL(int, rbir_find_keypoints, const rbir_scale_space *space, bool lenient,
                    void *scratch, rbir_keypoint *keypoints, int capacity);

#endif
