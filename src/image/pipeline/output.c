/* Makes what the caller wants of a decoded image: opaque, in sRGB and upright. */
#include "image/pipeline/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "image/pipeline/layer.h"
#include "image/pipeline/orientation.h"
#include "image/pipeline/profile.h"
#include "image/pipeline/samples.h"
#include "image/pipeline/transparency.h"

/* A raster is made in bands of about this many pixels, so that its sums stay in the CPU's cache. */
#define BAND_PIXELS (1 << 16)
#define LEAST_BAND_ROWS (2 * RBIR_STRIP)

/* A canvas, and the filters that draw the kept layers on it. */
typedef struct drawing {
    int index;
    int layer_count;
    rbir_filter filters[RBIR_MAX_LAYERS];
} drawing;

static rbir_status begin_drawing(rbir_decoding *decoding, drawing *drawn) {
    rbir_status status = RBIR_OK;

    drawn->layer_count = decoding->kept ? decoding->kept->layer_count : 0;
    for (int i = 0; i < drawn->layer_count && status == RBIR_OK; i++)
        status = rbir_make_filter(&drawn->filters[i], decoding, &decoding->kept->layers[i],
                                  &decoding->canvases[drawn->index]);
    return status;
}

static void end_drawing(drawing *drawn) {
    for (int i = 0; i < drawn->layer_count; i++)
        rbir_free_filter(&drawn->filters[i]);
}

/* Gives some rows of the canvas, which are drawn now unless that was done while decoding. */
static rbir_status draw_band(rbir_decoding *decoding, const drawing *drawn, int32_t top,
                             int32_t rows, rbir_canvas *band) {
    *band = decoding->canvases[drawn->index];
    band->height = rbir_min(rows, band->height - top);
    if (!decoding->kept) {
        for (int plane = 0; plane < band->plane_count; plane++)
            band->planes[plane] += (size_t)top * band->stride;
        return rbir_poll(decoding);
    }

    rbir_status status = rbir_clear_canvas(decoding, drawn->index, band);

    for (int i = 0; i < drawn->layer_count && status == RBIR_OK; i++) {
        const rbir_samples *layer = &decoding->kept->layers[i];

        status =
            rbir_draw_rows(decoding, layer, 0, layer->rows.count, &drawn->filters[i], top, band);
    }
    return status == RBIR_OK ? rbir_poll(decoding) : status;
}

static uint8_t *reserve_planes(rbir_decoding *decoding, size_t pixels) {
    return rbir_reserve(&decoding->cache->buffers[RBIR_BAND_BUFFER], RBIR_MAX_PLANES * pixels);
}

/* Also settles the ground, and whether a profile for grays fits the image. */
static rbir_status write_picture(rbir_decoding *decoding, bool *over_white) {
    drawing drawn = {.index = RBIR_PICTURE_CANVAS};
    rbir_canvas canvas;
    rbir_picture *picture = decoding->picture;
    uint8_t *stored = reserve_planes(decoding, RBIR_PIXELS);

    if (!stored)
        return rbir_fail_no_memory(decoding);

    rbir_status status = begin_drawing(decoding, &drawn);

    if (status == RBIR_OK)
        status = draw_band(decoding, &drawn, 0, RBIR_SIDE, &canvas);
    end_drawing(&drawn);
    if (status != RBIR_OK)
        return status;

    *over_white = decoding->model != RBIR_MODEL_RGBA || !rbir_vanishes_on_white(&canvas);
    RBIR_KERNEL(rbir_round_canvas)(&canvas, decoding->model, *over_white, stored);
    if (decoding->transform_is_for_gray &&
        memcmp(stored, stored + RBIR_PIXELS, (size_t)2 * RBIR_PIXELS) != 0)
        decoding->transform = NULL;
    if (!picture)
        return RBIR_OK;

    status = rbir_convert_to_srgb(decoding, stored, RBIR_PIXELS);
    for (size_t plane = 0; plane < 3; plane++)
        rbir_turn_upright(decoding->orientation, stored + plane * RBIR_PIXELS, RBIR_SIDE, RBIR_SIDE,
                          0, RBIR_SIDE, picture->planes[plane]);
    picture->width = decoding->upright_box.right - decoding->upright_box.left;
    picture->height = decoding->upright_box.bottom - decoding->upright_box.top;
    return status;
}

/* Gives the planes of a raster of that kind, still lying as the image does in the file. */
static rbir_status finish_band(rbir_decoding *decoding, const rbir_canvas *band, bool over_white,
                               uint8_t *planes) {
    rbir_raster_kind kind = decoding->raster->kind;
    size_t pixels = (size_t)band->width * band->height;

    if (kind == RBIR_RASTER_GRAY && band->plane_count == 1 && !decoding->transform) {
        RBIR_KERNEL(rbir_round_plane)(band, 0, planes);
        return RBIR_OK;
    }
    RBIR_KERNEL(rbir_round_canvas)
    (band, decoding->model, over_white || kind == RBIR_RASTER_RGBA, planes);

    rbir_status status = rbir_convert_to_srgb(decoding, planes, pixels);

    if (kind == RBIR_RASTER_GRAY)
        RBIR_KERNEL(rbir_take_luma)(planes, pixels);
    else if (kind == RBIR_RASTER_RGBA && decoding->model == RBIR_MODEL_RGBA)
        RBIR_KERNEL(rbir_round_plane)(band, 3, planes + 3 * pixels);
    else if (kind == RBIR_RASTER_RGBA)
        memset(planes + 3 * pixels, 255, pixels);
    return status;
}

static rbir_status write_raster(rbir_decoding *decoding, bool over_white) {
    const rbir_canvas *canvas = &decoding->canvases[RBIR_SIZED_CANVAS];
    rbir_raster *raster = decoding->raster;
    size_t plane_bytes = (size_t)canvas->width * canvas->height;
    int32_t rows =
        rbir_min(canvas->height, rbir_round_up(1 + BAND_PIXELS / canvas->stride, LEAST_BAND_ROWS));
    uint8_t *stored = reserve_planes(decoding, (size_t)rows * canvas->width);

    if (raster->capacity < raster->kind * plane_bytes) {
        free(raster->planes);
        raster->planes = malloc(raster->kind * plane_bytes);
        raster->capacity = raster->planes ? raster->kind * plane_bytes : 0;
    }
    if (!stored || !raster->planes)
        return rbir_fail_no_memory(decoding);

    drawing drawn = {.index = RBIR_SIZED_CANVAS};
    rbir_status status = begin_drawing(decoding, &drawn);

    for (int32_t top = 0; top < canvas->height && status == RBIR_OK; top += rows) {
        rbir_canvas band;

        status = draw_band(decoding, &drawn, top, rows, &band);
        if (status == RBIR_OK)
            status = finish_band(decoding, &band, over_white, stored);
        for (size_t plane = 0; plane < raster->kind && status == RBIR_OK; plane++)
            rbir_turn_upright(decoding->orientation, stored + plane * band.width * band.height,
                              canvas->width, canvas->height, top, band.height,
                              raster->planes + plane * plane_bytes);
    }
    end_drawing(&drawn);
    return status;
}

static rbir_status write_outputs(rbir_decoding *decoding) {
    bool over_white = true;
    rbir_status status = RBIR_OK;

    if (decoding->canvases[RBIR_PICTURE_CANVAS].plane_count > 0)
        status = write_picture(decoding, &over_white);
    return status == RBIR_OK && decoding->raster ? write_raster(decoding, over_white) : status;
}

rbir_status rbir_run_decoder(rbir_decoding *decoding, rbir_status (*decode)(rbir_decoding *)) {
    rbir_reading *reading = decoding->reading;
    rbir_sample_cache own_cache = {0};

    reading->message[0] = '\0';
    decoding->cache = reading->cache ? reading->cache : &own_cache;
    errno = 0;

    rbir_status status = decode(decoding);

    /* Libraries report some failed allocations as damage, which must not be held against the image.
     */
    if ((status == RBIR_IMAGE_DAMAGED || status == RBIR_IMAGE_CUT_SHORT) && errno == ENOMEM)
        status = rbir_fail_no_memory(decoding);
    if (status == RBIR_CANCELLED && decoding->needs_no_pixels)
        status = RBIR_OK;
    if (status == RBIR_OK && decoding->kept)
        decoding->kept->is_complete = true;
    if (status == RBIR_OK)
        status = write_outputs(decoding);
    rbir_limit_sample_cache(decoding->cache, reading->cache ? RBIR_MAX_CACHED_BYTES : 0);
    decoding->cache = NULL;
    free(decoding->profile);
    return status;
}
