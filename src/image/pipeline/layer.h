/*
 * A layer takes a decoder's rows, top to bottom. It keeps them all, shrinks them onto the
 * canvases a strip at a time, or paints them on an animation's screen.
 */
#ifndef RBIR_IMAGE_LAYER_H
#define RBIR_IMAGE_LAYER_H

#include "image/pipeline/plan.h"

/* A grid of single pixels. */
static inline rbir_grid rbir_pixel_grid(int32_t start, int32_t step, int32_t count) {
    return (rbir_grid){1, 1, start, step, count};
}

/* The weights that take a layer's samples to a canvas. */
typedef struct rbir_filter {
    rbir_taps across;
    rbir_taps down;
} rbir_filter;

/* The filter is zeroed. Free it whatever the status. */
rbir_status rbir_make_filter(rbir_filter *filter, rbir_decoding *decoding,
                             const rbir_samples *samples, const rbir_canvas *canvas);
void rbir_free_filter(rbir_filter *filter);

/*
 * Adds the share of `count` rows, which are the layer's from `first` on, to a canvas that starts at
 * the filter's output row `top`.
 */
rbir_status rbir_draw_rows(rbir_decoding *decoding, const rbir_samples *samples, int32_t first,
                           int32_t count, const rbir_filter *filter, int32_t top,
                           const rbir_canvas *canvas);

typedef struct rbir_layer {
    /* Set by the decoder, in a zeroed layer. */
    rbir_samples samples; /* its grids and planes */
    int32_t batch;        /* the most rows that are written before they are added */

    rbir_decoding *decoding;
    rbir_filter filters[RBIR_MAX_CANVASES];
    int32_t passed_rows; /* shrunk or painted */
    int32_t waiting_rows;
} rbir_layer;

rbir_status rbir_open_layer(rbir_layer *layer, rbir_decoding *decoding);

/* Opens a layer of every plane, for rbir_add_pixels. */
rbir_status rbir_open_pixel_layer(rbir_layer *layer, rbir_decoding *decoding, rbir_grid columns,
                                  rbir_grid rows);

/* Leaves the layer zeroed. A layer that is zeroed, or failed to open, may be closed too. */
void rbir_close_layer(rbir_layer *layer);

/* Where to write a row of the next batch. There is room for a vector past its end. */
static inline uint8_t *rbir_layer_row(const rbir_layer *layer, int plane, int32_t row) {
    return layer->samples.bytes + plane * layer->samples.plane_bytes +
           (layer->waiting_rows + row) * layer->samples.stride;
}

/* Takes the batch that was written. Rows past the layer's last are dropped. */
rbir_status rbir_add_batch(rbir_layer *layer);

/*
 * Takes one row of pixels of `channels` bytes: gray, gray and alpha, RGB, RGBA or inks. Polls for a
 * cancel.
 */
rbir_status rbir_add_pixels(rbir_layer *layer, const uint8_t *pixels, int channels);

#endif
