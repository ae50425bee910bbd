/* Loops over the samples of a row, before and after shrinking. */
#ifndef RBIR_IMAGE_SAMPLES_H
#define RBIR_IMAGE_SAMPLES_H

#include "base/vector.h"
#include "image/pipeline/canvas.h"

/*
 * Spreads pixels of `channels` bytes over planes that lie plane_bytes apart. For RBIR_MODEL_RGBA
 * the colors are multiplied by alpha, so that what lies under a transparent pixel has no weight.
 */
RBIR_DECLARE_KERNEL(void, rbir_split_pixels, const uint8_t *pixels, size_t count, int channels,
                    rbir_color_model model, uint8_t *samples, size_t plane_bytes);

/*
 * Rounds a canvas to planes of bytes without padding: red, green and blue, or for inks four planes
 * that count down from 255. A canvas with alpha is laid over white or black.
 */
RBIR_DECLARE_KERNEL(void, rbir_round_canvas, const rbir_canvas *canvas, rbir_color_model model,
                    bool over_white, uint8_t *planes);

/* Rounds one plane as it is. */
RBIR_DECLARE_KERNEL(void, rbir_round_plane, const rbir_canvas *canvas, int plane, uint8_t *out);

/* Replaces the first of three planes, red, green and blue, by their luma as JPEG defines it. */
RBIR_DECLARE_KERNEL(void, rbir_take_luma, uint8_t *planes, size_t pixels);

/* Writes each column of a block as a row. Either step may be negative. */
RBIR_DECLARE_KERNEL(void, rbir_transpose, const uint8_t *from, ptrdiff_t from_step,
                    ptrdiff_t columns, ptrdiff_t rows, uint8_t *to, ptrdiff_t to_step);

#endif
