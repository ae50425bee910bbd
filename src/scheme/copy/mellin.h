/*
 * A Fourier-Mellin descriptor in 512 bits.
 *
 * A picture's magnitude spectrum ignores shifts. On log-polar axes, scaling and rotation shift the
 * spectrum, so the magnitudes of a second transform ignore those too. A bit tells whether one such
 * magnitude exceeds its neighbors.
 */
#ifndef RBIR_SCHEME_COPY_MELLIN_H
#define RBIR_SCHEME_COPY_MELLIN_H

#include "scheme/copy/content.h"
#include "scheme/copy/mellin_tables.h"

#define RBIR_MELLIN_BITS (RBIR_RADIAL_WAVES * RBIR_ANGULAR_WAVES)

/* The part of the content that is described. It may reach beyond the content. */
typedef struct rbir_window {
    /* Per axis, in percent of the content's side. */
    int center[2];
    int size[2];
    /* Percent of its weight that the window loses toward its rim, before rounding off. */
    int slope;
} rbir_window;

typedef struct rbir_view {
    rbir_window window;
    /* The proportions that the whole picture is taken to have. */
    int32_t shape[2];
} rbir_view;

/* The second transform, by the sign of the radial frequency (plus first), its size, and the angular
 * one. */
typedef struct rbir_waves {
    int32_t real[2][RBIR_RADIAL_WAVES][RBIR_ANGULAR_WAVES];
    int32_t imaginary[2][RBIR_RADIAL_WAVES][RBIR_ANGULAR_WAVES];
} rbir_waves;

typedef struct rbir_mellin_workspace {
    /* Set by rbir_mellin_prepare and kept. */
    int16_t contrast[RBIR_SIDE][RBIR_SIDE];
    rbir_content content;

    union {
        struct {
            _Alignas(64) int16_t plane[RBIR_SIDE][RBIR_SIDE];
            uint16_t sums[RBIR_SIDE][RBIR_SIDE];
        };
        struct {
            int16_t folded[4][RBIR_HALF_SIDE][RBIR_HALF_SIDE];
            int16_t halfway[4][RBIR_HALF_SIDE * RBIR_FREQUENCIES];
        };
        struct {
            int32_t polar[RBIR_RINGS][RBIR_SPOKES];
            int16_t whitened[RBIR_RINGS][RBIR_SPOKES];
        };
    };
    /* Magnitudes at rising vertical frequencies in the low half of a cell, falling in the high. */
    uint32_t spectrum[RBIR_FREQUENCIES][RBIR_FREQUENCIES];
    /* What the spectrum was made from, and how much of it. */
    rbir_window window;
    int columns, rows;
} rbir_mellin_workspace;

RBIR_DECLARE_KERNEL(void, rbir_mellin_prepare, const rbir_picture *picture,
                    rbir_mellin_workspace *work);

RBIR_DECLARE_KERNEL(void, rbir_mellin_waves, rbir_mellin_workspace *work, const rbir_view *view,
                    rbir_waves *waves);

/* Bits come by rising angular frequency, the stablest first. All are 0 for a flat picture. */
RBIR_DECLARE_KERNEL(void, rbir_mellin_describe, rbir_mellin_workspace *work, const rbir_view *view,
                    uint8_t *bits);

#endif
