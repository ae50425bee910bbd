/* Tells a plain or transparent background from the subject. */
#ifndef RBIR_SCHEME_COLOR_BACKGROUND_H
#define RBIR_SCHEME_COLOR_BACKGROUND_H

#include <stdint.h>

#include "base/vector.h"

/* Finer than the picture, so that a small or thin subject has pixels that are all its own. */
#define RBIR_SUBJECT_SIDE 256
#define RBIR_SUBJECT_PIXELS (RBIR_SUBJECT_SIDE * RBIR_SUBJECT_SIDE)

/* A byte for each pixel, 0 or 1. A row before and after the pixels spares the tests for edges. */
typedef struct rbir_mask {
    uint8_t padded[RBIR_SUBJECT_PIXELS + 2 * RBIR_SUBJECT_SIDE];
} rbir_mask;

typedef struct rbir_background_workspace {
    rbir_mask plain, faint, open, background, subject, core;
    uint16_t stack[RBIR_SUBJECT_PIXELS];
} rbir_background_workspace;

/* The planes are red, green, blue and alpha. Returns a byte for each pixel: 1 if it counts. */
RBIR_DECLARE_KERNEL(const uint8_t *, rbir_find_subject, const uint8_t *planes,
                    rbir_background_workspace *space);

#endif
