/* Once a decoder has read its header: the limits, the box, the canvases and the scale to decode at.
 */
#include "image/pipeline/plan.h"

#include <inttypes.h>
#include <string.h>

#include "image/pipeline/orientation.h"
#include "image/pipeline/profile.h"

/*
 * Scaling in the DCT averages squares of pixels, which is a poorer filter than the resampler's. It
 * stops while a picture or a fine raster still has this many samples per pixel, both ways.
 */
#define LEAST_SAMPLES_PER_PIXEL 2

/* Leaves the canvases and the scratch memory their room in a cache. */
#define MOST_KEPT_BYTES (RBIR_MAX_CACHED_BYTES - (8 << 20))

static rbir_status check_limits(rbir_decoding *decoding, const char *subject, int64_t width,
                                int64_t height, int64_t decoder_bytes) {
    const char *limit = NULL;

    if (width < 1 || height < 1)
        return rbir_fail_damaged(decoding, "it has no pixels");
    if (width * height > RBIR_MAX_IMAGE_PIXELS)
        limit = "268435456 pixels";
    else if (width > RBIR_MAX_IMAGE_SIDE || height > RBIR_MAX_IMAGE_SIDE)
        limit = "1000000 pixels a side";
    else if (decoder_bytes > RBIR_MAX_DECODER_BYTES)
        limit = "1 GiB of memory for decoding";
    else
        return RBIR_OK;
    return rbir_fail(decoding, RBIR_IMAGE_OVER_LIMIT,
                     "%s %s of %" PRId64 " x %" PRId64 " pixels is over the limit of %s",
                     decoding->format_title, subject, width, height, limit);
}

static rbir_status choose_box(rbir_decoding *decoding) {
    const rbir_reading *reading = decoding->reading;
    rbir_box box = {0, 0, reading->width, reading->height};
    const rbir_box *region = decoding->region;

    if (region)
        box = (rbir_box){rbir_max(box.left, region->left), rbir_max(box.top, region->top),
                         rbir_min(box.right, region->right), rbir_min(box.bottom, region->bottom)};
    if (box.left >= box.right || box.top >= box.bottom)
        return rbir_fail(decoding, RBIR_REGION_OUTSIDE,
                         "region lies outside the image of %" PRId32 " x %" PRId32 " pixels",
                         reading->width, reading->height);
    decoding->upright_box = box;
    decoding->box = rbir_stored_box(decoding->orientation, box, reading->width, reading->height);
    return RBIR_OK;
}

static rbir_canvas canvas_of(int32_t width, int32_t height, int plane_count) {
    return (rbir_canvas){width, height, rbir_round_up(width, RBIR_STRIP), plane_count, {0}};
}

static int32_t thumbnail_side(int64_t side, int64_t longer, int64_t size) {
    return (int32_t)(size >= longer ? side
                                    : rbir_max(1, (int32_t)((side * size + longer / 2) / longer)));
}

static void size_thumbnail(rbir_raster *raster, int32_t size) {
    int32_t longer = rbir_max(raster->image_width, raster->image_height);

    raster->width = thumbnail_side(raster->image_width, longer, size);
    raster->height = thumbnail_side(raster->image_height, longer, size);
}

static rbir_status plan_raster(rbir_decoding *decoding) {
    rbir_raster *raster = decoding->raster;
    bool transposed = rbir_is_transposed(decoding->orientation);
    bool luma_is_enough = raster->kind == RBIR_RASTER_GRAY && decoding->model == RBIR_MODEL_YCC &&
                          !decoding->transform;

    raster->box = decoding->upright_box;
    raster->image_width = decoding->reading->width;
    raster->image_height = decoding->reading->height;
    if (decoding->thumbnail_size > 0)
        size_thumbnail(raster, decoding->thumbnail_size);
    else if (raster->choose_size)
        raster->choose_size(raster);

    rbir_status status = check_limits(decoding, "image's copy", raster->width, raster->height, 0);

    if (status == RBIR_OK)
        decoding->canvases[RBIR_SIZED_CANVAS] =
            canvas_of(transposed ? raster->height : raster->width,
                      transposed ? raster->width : raster->height,
                      luma_is_enough ? 1 : rbir_model_planes(decoding->model));
    return status;
}

static rbir_status plan_canvases(rbir_decoding *decoding) {
    /* Every size of an image gets the ground and the colors that its picture has. */
    if (decoding->picture || decoding->transform_is_for_gray ||
        (decoding->model == RBIR_MODEL_RGBA && decoding->raster->kind != RBIR_RASTER_RGBA))
        decoding->canvases[RBIR_PICTURE_CANVAS] =
            canvas_of(RBIR_SIDE, RBIR_SIDE, rbir_model_planes(decoding->model));
    return decoding->raster ? plan_raster(decoding) : RBIR_OK;
}

static bool is_fine_enough(const rbir_decoding *decoding, int32_t divisor) {
    const rbir_canvas *sized = &decoding->canvases[RBIR_SIZED_CANVAS];
    const rbir_raster *raster = decoding->raster;
    int32_t width = decoding->box.right - decoding->box.left;
    int32_t height = decoding->box.bottom - decoding->box.top;

    if (raster && raster->detail == RBIR_DETAIL_FINE)
        return width >= divisor * LEAST_SAMPLES_PER_PIXEL * sized->width &&
               height >= divisor * LEAST_SAMPLES_PER_PIXEL * sized->height;
    if (rbir_min(width, height) < divisor * LEAST_SAMPLES_PER_PIXEL * RBIR_SIDE)
        return false;
    if (raster && decoding->thumbnail_size == 0)
        return 4 * width >= 3 * divisor * sized->width && 4 * height >= 3 * divisor * sized->height;
    return rbir_max(width, height) >= divisor * decoding->thumbnail_size;
}

/* The samples are kept for later readings, or because they take less room than the sums would. */
static bool keeps_samples(const rbir_decoding *decoding, int64_t width, int64_t height) {
    const rbir_canvas *sized = &decoding->canvases[RBIR_SIZED_CANVAS];
    int64_t bytes = ((width >> decoding->scale) + 2 * RBIR_VECTOR_BYTES) *
                    ((height >> decoding->scale) + 3 * RBIR_STRIP) *
                    rbir_model_planes(decoding->model);

    return (decoding->reading->cache && bytes <= MOST_KEPT_BYTES) ||
           bytes < (int64_t)sizeof(uint32_t) * sized->stride * sized->height * sized->plane_count;
}

rbir_status rbir_clear_canvas(rbir_decoding *decoding, int index, rbir_canvas *canvas) {
    size_t samples = (size_t)canvas->stride * canvas->height;
    size_t bytes = canvas->plane_count * samples * sizeof(uint32_t);

    if (bytes == 0)
        return RBIR_OK;

    uint32_t *sums = rbir_reserve(&decoding->cache->buffers[RBIR_CANVAS_BUFFERS + index], bytes);

    if (!sums)
        return rbir_fail_no_memory(decoding);
    memset(sums, 0, bytes);
    for (int plane = 0; plane < canvas->plane_count; plane++)
        canvas->planes[plane] = sums + plane * samples;
    return RBIR_OK;
}

static rbir_status stop_after_header(rbir_decoding *decoding) {
    decoding->needs_no_pixels = true;
    return RBIR_CANCELLED;
}

static rbir_status prepare_for_rows(rbir_decoding *decoding, int64_t width, int64_t height) {
    rbir_status status = RBIR_OK;

    decoding->scale = decoding->can_scale ? RBIR_SCALES - 1 : 0;
    while (decoding->scale > 0 && !is_fine_enough(decoding, 1 << decoding->scale))
        decoding->scale--;

    rbir_kept_image *kept = &decoding->cache->scales[decoding->scale];

    if (kept->is_complete || keeps_samples(decoding, width, height))
        decoding->kept = kept;
    if (kept->is_complete)
        return stop_after_header(decoding);
    kept->layer_count = 0;
    for (int i = 0; i < RBIR_MAX_CANVASES && !decoding->kept && status == RBIR_OK; i++)
        status = rbir_clear_canvas(decoding, i, &decoding->canvases[i]);
    return status;
}

rbir_status rbir_begin_pixels(rbir_decoding *decoding, int64_t width, int64_t height,
                              int64_t decoder_bytes) {
    rbir_reading *reading = decoding->reading;
    bool is_as_stored = decoding->raster && decoding->raster->is_as_stored;

    if (decoding->screen)
        return check_limits(decoding, "frame", width, height, decoder_bytes);
    if (!decoding->orientation && !rbir_exif_orientation(decoding->exif, &decoding->orientation))
        return rbir_fail_no_memory(decoding);

    bool on_its_side = rbir_is_transposed(decoding->orientation);

    reading->width = (int32_t)(on_its_side ? height : width);
    reading->height = (int32_t)(on_its_side ? width : height);
    reading->orientation = decoding->orientation;
    reading->exif = decoding->exif.bytes;
    reading->exif_size = decoding->exif.size;
    reading->has_alpha = decoding->model == RBIR_MODEL_RGBA;

    rbir_status status =
        check_limits(decoding, "image", reading->width, reading->height, decoder_bytes);

    if (status == RBIR_OK && !reading->ignores_profile && !is_as_stored)
        status = rbir_find_transform(decoding);
    reading->has_profile = decoding->transform;
    if (status != RBIR_OK || decoding->blocks)
        return status;
    if (!decoding->picture && !decoding->raster)
        return stop_after_header(decoding);
    status = choose_box(decoding);
    if (is_as_stored) {
        decoding->orientation = 1;
        decoding->upright_box = decoding->box;
    }
    if (status == RBIR_OK)
        status = plan_canvases(decoding);
    return status == RBIR_OK ? prepare_for_rows(decoding, width, height) : status;
}
