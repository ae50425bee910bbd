/* The step between a file's header and its pixels. */
#ifndef RBIR_IMAGE_PLAN_H
#define RBIR_IMAGE_PLAN_H

#include "image/pipeline/decoding.h"

/*
 * Checks the limits and prepares for the rows. decoder_bytes is what the library will allocate.
 * The decoder must stop on any status but RBIR_OK, which it also gets when no pixel is needed.
 */
rbir_status rbir_begin_pixels(rbir_decoding *decoding, int64_t width, int64_t height,
                              int64_t decoder_bytes);

/* Gives a canvas zeroed sums, in the memory of the decoding's canvas of that index. */
rbir_status rbir_clear_canvas(rbir_decoding *decoding, int index, rbir_canvas *canvas);

#endif
