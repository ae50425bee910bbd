/* Two pictures laid over each other: what the parts of the compare layer share. */
#ifndef RBIR_COMPARE_PAIR_H
#define RBIR_COMPARE_PAIR_H

#include <string.h>

#include "image/image.h"

/* Unlike fmaxf and fminf, these are one instruction, and become vector code. */
static inline float rbir_greater(float a, float b) {
    return a > b ? a : b;
}

static inline float rbir_lesser(float a, float b) {
    return a < b ? a : b;
}

static inline float rbir_luma(float red, float green, float blue) {
    return 0.299F * red + 0.587F * green + 0.114F * blue;
}

static inline bool rbir_is_format(const rbir_reading *reading, const char *name) {
    return reading->format && strcmp(reading->format, name) == 0;
}

/* A GIF has lost all but 256 colors. */
static inline bool rbir_is_lossy(const rbir_reading *reading) {
    return reading->is_lossy || rbir_is_format(reading, "gif");
}

/* Whether its quantization tables are known, as a JPEG's are. */
static inline bool rbir_names_steps(const rbir_reading *reading) {
    return reading->quantization[0][0] > 0;
}

/* WebP, HEIC and their like give up a detail wherever that saves enough bits. */
static inline bool rbir_drops_detail(const rbir_reading *reading) {
    return reading->is_lossy && !rbir_names_steps(reading);
}

/* Both at one size. Alpha is compared as a pair of its own, whose three planes are one. */
typedef struct rbir_pair {
    const uint8_t *planes[2][3]; /* red, green and blue */
    int32_t width;
    int32_t height;
    int32_t rim; /* pixels along the edges that do not count, as each resizer treats them its way */
} rbir_pair;

static inline const uint8_t *rbir_plane_of(const rbir_raster *raster, int plane) {
    return raster->planes + (size_t)plane * raster->width * raster->height;
}

static inline uint32_t rbir_color_at(const rbir_raster *raster, size_t at) {
    return rbir_plane_of(raster, 0)[at] << 16 | rbir_plane_of(raster, 1)[at] << 8 |
           rbir_plane_of(raster, 2)[at];
}

/* Of the three planes from the first on, or with a step of 0 of that one alone. */
static inline rbir_pair rbir_pair_of(const rbir_raster *a, const rbir_raster *b, int first,
                                     int step) {
    rbir_pair pair = {.width = b->width, .height = b->height};

    for (int i = 0; i < 3; i++) {
        pair.planes[0][i] = rbir_plane_of(a, first + i * step);
        pair.planes[1][i] = rbir_plane_of(b, first + i * step);
    }
    return pair;
}

/*
 * Programs resize with different filters, and round the new size in different ways. To first order,
 * that makes two copies differ by a weighted sum of these derivatives of their mean. The weights
 * hold for the whole picture, so they cannot explain away a change in one place.
 */
typedef enum rbir_term {
    RBIR_TERM_SHIFT_X,   /* in pixels, at the center */
    RBIR_TERM_STRETCH_X, /* the further shift at the right edge */
    RBIR_TERM_SHIFT_Y,
    RBIR_TERM_STRETCH_Y,
    RBIR_TERM_BLUR_X, /* half the variance of the blur, in square pixels */
    RBIR_TERM_BLUR_Y,
    RBIR_TERM_CUTOFF,   /* the fourth derivative */
    RBIR_TERM_CLIPPING, /* the size of fine detail, whose overshoot is cut off on one side */
    RBIR_TERMS
} rbir_term;

/* What turns the first picture into the second. */
typedef struct rbir_resampling {
    float weights[RBIR_TERMS];
} rbir_resampling;

#endif
