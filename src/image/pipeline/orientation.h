/* The eight ways in which EXIF says that an image lies in its file. */
#ifndef RBIR_IMAGE_ORIENTATION_H
#define RBIR_IMAGE_ORIENTATION_H

#include "image/pipeline/decoding.h"

/* Gives 1, upright, for a missing or damaged block. Returns false if memory ran out. */
bool rbir_exif_orientation(rbir_span exif, int *orientation);

static inline bool rbir_is_transposed(int orientation) {
    return orientation >= 5;
}

/* Along the upright image. */
static inline bool rbir_reverses_x(int orientation) {
    return orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
}

static inline bool rbir_reverses_y(int orientation) {
    return orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
}

/* Where a box of the upright image, whose size is given, lies in the file. */
rbir_box rbir_stored_box(int orientation, rbir_box box, int32_t width, int32_t height);

/* Copies `count` rows, those from `top` on of a plane of the given stored size, to the upright
 * plane. */
void rbir_turn_upright(int orientation, const uint8_t *rows, int32_t width, int32_t height,
                       int32_t top, int32_t count, uint8_t *upright);

#endif
