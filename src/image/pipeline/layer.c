/* Collects a decoder's rows for the resampler. */
#include "image/pipeline/layer.h"

#include <string.h>

#include "image/pipeline/samples.h"

#define ROWS_BETWEEN_POLLS (16 * RBIR_STRIP)

rbir_status rbir_make_filter(rbir_filter *filter, rbir_decoding *decoding,
                             const rbir_samples *samples, const rbir_canvas *canvas) {
    rbir_box box = decoding->box;

    if (samples->first_plane >= canvas->plane_count)
        return RBIR_OK;
    if (!rbir_make_taps(&filter->across, samples->columns, box.left, box.right, canvas->width) ||
        !rbir_make_taps(&filter->down, samples->rows, box.top, box.bottom, canvas->height))
        return rbir_fail_no_memory(decoding);
    return RBIR_OK;
}

void rbir_free_filter(rbir_filter *filter) {
    rbir_free_taps(&filter->across);
    rbir_free_taps(&filter->down);
}

rbir_status rbir_draw_rows(rbir_decoding *decoding, const rbir_samples *samples, int32_t first,
                           int32_t count, const rbir_filter *filter, int32_t top,
                           const rbir_canvas *canvas) {
    int planes = rbir_min(samples->planes, canvas->plane_count - samples->first_plane);

    if (planes <= 0)
        return RBIR_OK;

    rbir_taps down = rbir_some_taps(&filter->down, top, canvas->height);
    int32_t end = rbir_min(first + count, down.end[down.outputs - 1]);
    void *scratch = rbir_reserve(&decoding->cache->buffers[RBIR_SCRATCH_BUFFER],
                                 rbir_shrink_scratch_bytes(&filter->across));
    rbir_status status = scratch ? RBIR_OK : rbir_fail_no_memory(decoding);

    for (int32_t row = rbir_max(first, down.first[0]); row < end && status == RBIR_OK;
         row += ROWS_BETWEEN_POLLS) {
        for (int plane = 0; plane < planes; plane++) {
            rbir_rows rows = {samples->bytes + plane * samples->plane_bytes +
                                  (row - first) * samples->stride,
                              samples->stride, row, rbir_min(ROWS_BETWEEN_POLLS, end - row)};

            RBIR_KERNEL(rbir_shrink_rows)
            (&rows, &filter->across, &down, canvas->planes[samples->first_plane + plane], scratch);
        }
        status = rbir_poll(decoding);
    }
    return status;
}

rbir_status rbir_open_layer(rbir_layer *layer, rbir_decoding *decoding) {
    rbir_samples *samples = &layer->samples;
    rbir_kept_image *image = &decoding->cache->scales[decoding->scale];
    int number = image->layer_count++;
    int32_t rows = rbir_round_up(decoding->kept ? samples->rows.count : RBIR_STRIP, layer->batch);
    rbir_status status = RBIR_OK;

    layer->decoding = decoding;
    samples->stride = rbir_round_up(samples->columns.count, RBIR_VECTOR_BYTES) + RBIR_VECTOR_BYTES;
    samples->plane_bytes = (rows + layer->batch) * samples->stride;
    samples->bytes = rbir_reserve(
        &decoding->cache->buffers[RBIR_LAYER_BUFFERS + decoding->scale * RBIR_MAX_LAYERS + number],
        samples->planes * samples->plane_bytes + RBIR_STRIP * samples->stride);
    if (!samples->bytes)
        return rbir_fail_no_memory(decoding);
    image->layers[number] = *samples;
    for (int i = 0; i < RBIR_MAX_CANVASES && !decoding->kept && status == RBIR_OK; i++)
        status = rbir_make_filter(&layer->filters[i], decoding, samples, &decoding->canvases[i]);
    return status;
}

rbir_status rbir_open_pixel_layer(rbir_layer *layer, rbir_decoding *decoding, rbir_grid columns,
                                  rbir_grid rows) {
    *layer = (rbir_layer){
        .samples = {.columns = columns, .rows = rows, .planes = rbir_model_planes(decoding->model)},
        .batch = 1,
        .decoding = decoding};
    return decoding->screen ? RBIR_OK : rbir_open_layer(layer, decoding);
}

void rbir_close_layer(rbir_layer *layer) {
    /* The next pass can have the memory of rows that were not kept. */
    if (layer->samples.bytes && !layer->decoding->kept)
        layer->decoding->cache->scales[layer->decoding->scale].layer_count--;
    for (int i = 0; i < RBIR_MAX_CANVASES; i++)
        rbir_free_filter(&layer->filters[i]);
    memset(layer, 0, sizeof *layer);
}

rbir_status rbir_add_batch(rbir_layer *layer) {
    rbir_decoding *decoding = layer->decoding;
    int32_t missing = layer->samples.rows.count - layer->passed_rows;
    rbir_status status = RBIR_OK;

    layer->waiting_rows = rbir_min(layer->waiting_rows + layer->batch, missing);
    if (decoding->kept || layer->waiting_rows < rbir_min(RBIR_STRIP, missing))
        return RBIR_OK;
    for (int i = 0; i < RBIR_MAX_CANVASES && status == RBIR_OK; i++)
        status = rbir_draw_rows(decoding, &layer->samples, layer->passed_rows, layer->waiting_rows,
                                &layer->filters[i], 0, &decoding->canvases[i]);
    layer->passed_rows += layer->waiting_rows;
    layer->waiting_rows = 0;
    return status;
}

static void note_hidden_colors(const rbir_layer *layer, const uint8_t *pixel, int channels) {
    rbir_hidden_colors *hidden = layer->decoding->reading->hidden;
    rbir_grid columns = layer->samples.columns, rows = layer->samples.rows;
    uint64_t y = rows.start + (layer->passed_rows + layer->waiting_rows) * rows.step;
    size_t step = channels == 4;

    for (int32_t i = 0; i < columns.count; i++, pixel += channels) {
        if (pixel[channels - 1] != 0)
            continue;

        uint32_t color = 1U << 24 | pixel[0] << 16 | pixel[step] << 8 | pixel[2 * step];
        uint64_t place = y * RBIR_MAX_IMAGE_SIDE + columns.start + (uint64_t)i * columns.step;
        uint64_t mixed = (place << 24 ^ color) * UINT64_C(0x9E3779B97F4A7C15);

        if (hidden->first == 0)
            hidden->first = color;
        hidden->vary |= color != hidden->first;
        /* A sum, so that the order of interlacing does not matter. */
        hidden->digest += mixed * (mixed >> 32 | 1);
    }
}

rbir_status rbir_add_pixels(rbir_layer *layer, const uint8_t *pixels, int channels) {
    if (layer->decoding->screen) {
        rbir_grid rows = layer->samples.rows;

        rbir_paint_row(layer->decoding->screen, layer->samples.columns,
                       rows.start + layer->passed_rows++ * rows.step, pixels, channels);
        return rbir_poll(layer->decoding);
    }
    if (layer->decoding->reading->hidden && layer->decoding->model == RBIR_MODEL_RGBA &&
        channels % 2 == 0)
        note_hidden_colors(layer, pixels, channels);
    RBIR_KERNEL(rbir_split_pixels)
    (pixels, layer->samples.columns.count, channels, layer->decoding->model,
     rbir_layer_row(layer, 0, 0), layer->samples.plane_bytes);

    rbir_status status = rbir_add_batch(layer);

    return status == RBIR_OK ? rbir_poll(layer->decoding) : status;
}
