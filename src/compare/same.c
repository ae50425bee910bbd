/* Reads two files frame by frame, and has each two frames compared. */
#include "compare/same.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "compare/frames/detail.h"
#include "compare/frames/judge.h"
#include "compare/summary/mosaic.h"
#include "image/frames.h"

/* The larger file is read at no more than this many times the size of the smaller. */
#define MOST_SCALE 6

/* Much is like a tiny picture, so that is matched only with pictures of up to twice its size. */
#define LEAST_PIXELS (64 * 48)

/* GIF counts in hundredths of a second. */
#define MILLISECONDS_LEEWAY 10

/* Fewer levels than this, of 256, say little of what was rounded or hidden. */
#define LEAST_LEVELS 8

typedef struct side {
    rbir_raster raster; /* first, so that choose_size finds the side */
    rbir_reading *reading;
    rbir_frames frames;
    int64_t most_pixels;
    rbir_hidden_colors hidden; /* of the frame */
    bool is_duplicated;        /* the other side has the very same bytes */
} side;

static int64_t area_of(int32_t width, int32_t height) {
    return (int64_t)width * height;
}

/* Each side may have been rounded up or down. */
bool rbir_sizes_agree(int32_t width_a, int32_t height_a, int32_t width_b, int32_t height_b) {
    int64_t skew = llabs(area_of(width_a, height_b) - area_of(width_b, height_a));
    int64_t area_a = area_of(width_a, height_a), area_b = area_of(width_b, height_b);

    if ((area_a < LEAST_PIXELS && area_b > 5 * area_a) ||
        (area_b < LEAST_PIXELS && area_a > 5 * area_b))
        return false;
    return skew < rbir_max(width_a + height_a, width_b + height_b);
}

static bool readings_agree(const rbir_reading *a, const rbir_reading *b) {
    return rbir_sizes_agree(a->width, a->height, b->width, b->height);
}

static void choose_size(rbir_raster *raster) {
    double pixels = (double)area_of(raster->image_width, raster->image_height);
    double scale = fmin(1, sqrt((double)((side *)raster)->most_pixels / pixels));

    raster->width = rbir_max(1, (int32_t)(raster->image_width * scale));
    raster->height = rbir_max(1, (int32_t)(raster->image_height * scale));
}

static rbir_status blame(rbir_comparison *comparison, const side *side, rbir_status status) {
    if (status != RBIR_OK)
        comparison->failed = side->reading;
    return status;
}

/* Any order will do, as long as it does not depend on that of the arguments. */
static int order_of(const rbir_reading *a, const rbir_reading *b) {
    int64_t larger = area_of(a->width, a->height) - area_of(b->width, b->height);

    if (larger != 0 || a->width != b->width)
        return larger > 0 || (larger == 0 && a->width > b->width) ? 1 : -1;
    if (a->size != b->size)
        return a->size > b->size ? 1 : -1;
    return a->pixels || b->pixels ? 0 : memcmp(a->bytes, b->bytes, a->size);
}

static rbir_status read_frame(rbir_comparison *comparison, side *side) {
    side->hidden = (rbir_hidden_colors){0};
    side->reading->hidden = &side->hidden;

    rbir_status status = rbir_read_next_frame(&side->frames, &side->raster);

    side->reading->hidden = NULL;
    return blame(comparison, side, status);
}

/* The frame that is likely the smaller is read first, since it bounds the other. */
static rbir_status read_frames(rbir_comparison *comparison, side *larger, side *smaller) {
    smaller->most_pixels = RBIR_MAX_COMPARED_PIXELS;

    rbir_status status = read_frame(comparison, smaller);

    if (status != RBIR_OK)
        return status;
    larger->most_pixels =
        MOST_SCALE * MOST_SCALE * area_of(smaller->raster.width, smaller->raster.height);
    if (larger->most_pixels > RBIR_MAX_COMPARED_PIXELS)
        larger->most_pixels = RBIR_MAX_COMPARED_PIXELS;
    return read_frame(comparison, larger);
}

static bool has_contrast(const rbir_raster *raster, int plane) {
    const uint8_t *samples = rbir_plane_of(raster, plane);
    int64_t count = area_of(raster->width, raster->height);

    for (int64_t i = 0; i < count; i++)
        if (abs(samples[i] - samples[0]) >= LEAST_LEVELS)
            return true;
    return false;
}

/* A mask of 16 bits may be blank at 8, and a transparent picture is blank whatever its colors. */
static bool hides_its_picture(const side *side) {
    const rbir_raster *raster = &side->raster;
    int alpha = RBIR_RASTER_RGBA - 1;
    bool is_blank = side->reading->is_deep;

    for (int plane = 0; plane < (int)raster->kind && is_blank; plane++)
        is_blank = !has_contrast(raster, plane);
    return is_blank ||
           (raster->kind == RBIR_RASTER_RGBA && *rbir_plane_of(raster, alpha) < LEAST_LEVELS &&
            !has_contrast(raster, alpha));
}

/* Lossy encoders put there whatever is cheapest, and by default so does that of lossless WebP. */
static bool keeps_hidden_colors(const side *side, const rbir_reading *other) {
    return side->hidden.vary && !side->reading->is_lossy &&
           (!rbir_is_format(side->reading, "webp") ||
            (rbir_is_format(other, "webp") && !other->is_lossy));
}

/* Clearing them leaves the picture the same. */
static bool hide_other_colors(const side *sides) {
    const rbir_reading *a = sides[0].reading, *b = sides[1].reading;

    return keeps_hidden_colors(&sides[0], b) && keeps_hidden_colors(&sides[1], a) &&
           a->width == b->width && a->height == b->height &&
           sides[0].hidden.digest != sides[1].hidden.digest;
}

/* Whether the rasters cannot show how the files differ. */
static bool may_differ_unseen(const side *sides) {
    const rbir_reading *a = sides[0].reading, *b = sides[1].reading;

    return !sides[0].is_duplicated && ((a->is_deep && b->is_deep) || hides_its_picture(&sides[0]) ||
                                       hides_its_picture(&sides[1]) || hide_other_colors(sides));
}

static rbir_status compare_frames(rbir_comparison *comparison, side *sides, rbir_overlay *overlay,
                                  bool is_first) {
    int larger = order_of(sides[0].reading, sides[1].reading) < 0;
    rbir_status status = read_frames(comparison, &sides[larger], &sides[!larger]);

    comparison->is_same =
        status == RBIR_OK && readings_agree(sides[0].reading, sides[1].reading) &&
        (sides[0].frames.count == 1 ||
         abs(sides[0].frames.milliseconds - sides[1].frames.milliseconds) < MILLISECONDS_LEEWAY);
    if (!comparison->is_same)
        return status;

    /* Each page has a size of its own. */
    larger = order_of(sides[0].reading, sides[1].reading) < 0;
    overlay->larger = (rbir_frame){sides[larger].reading, &sides[larger].raster};
    overlay->smaller = (rbir_frame){sides[!larger].reading, &sides[!larger].raster};
    comparison->is_same = !may_differ_unseen(sides) && rbir_frames_are_same(overlay);
    comparison->is_exact = overlay->is_exact && (is_first || comparison->is_exact);

    int deeper = sides[0].reading->is_deep - sides[1].reading->is_deep;

    if (comparison->is_same && (deeper != 0 || (comparison->wants_detail && is_first))) {
        int detail = (larger ? -1 : 1) * rbir_detail_lead(overlay);

        /* If one has more bits and the other more detail, neither can stand for both. */
        comparison->is_same = deeper * detail >= 0;
        comparison->detail = deeper != 0 ? deeper : detail;
        if (comparison->detail == 0)
            comparison->detail = keeps_hidden_colors(&sides[0], sides[1].reading) -
                                 keeps_hidden_colors(&sides[1], sides[0].reading);
    }
    if (overlay->status != RBIR_OK) {
        (void)snprintf(sides[0].reading->message, sizeof sides[0].reading->message, "%s",
                       overlay->status == RBIR_NO_MEMORY ? "out of memory"
                                                         : "comparing the images was canceled");
        return blame(comparison, &sides[0], overlay->status);
    }
    return RBIR_OK;
}

static rbir_status compare_sides(rbir_comparison *comparison, side *sides) {
    const rbir_reading *a = sides[0].reading, *b = sides[1].reading;
    rbir_overlay overlay = {.should_stop = a->should_stop,
                            .mapped = comparison->map ? a : NULL,
                            .map = comparison->map};
    rbir_status status = RBIR_OK;

    for (int i = 0; i < 2; i++)
        sides[i].raster =
            (rbir_raster){.kind = a->has_alpha || b->has_alpha ? RBIR_RASTER_RGBA : RBIR_RASTER_RGB,
                          .detail = RBIR_DETAIL_FINE,
                          .choose_size = choose_size};
    sides[0].is_duplicated = sides[1].is_duplicated =
        a->bytes && b->bytes && a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
    comparison->is_same = sides[0].frames.count == sides[1].frames.count && readings_agree(a, b);
    for (int32_t i = 0; i < sides[0].frames.count && comparison->is_same && status == RBIR_OK; i++)
        status = compare_frames(comparison, sides, &overlay, i == 0);
    rbir_close_overlay(&overlay);
    return status;
}

static rbir_status compare_files(rbir_comparison *comparison) {
    side sides[2] = {{.reading = comparison->readings[0]}, {.reading = comparison->readings[1]}};
    rbir_status status = RBIR_OK;
    int opened = 0;

    comparison->is_same = false;
    comparison->detail = 0;
    if (comparison->map) {
        free(comparison->map->peaks);
        *comparison->map = (rbir_misfit_map){0};
    }
    for (; opened < 2 && status == RBIR_OK; opened++)
        status = blame(comparison, &sides[opened],
                       rbir_open_frames(sides[opened].reading, &sides[opened].frames));
    if (status == RBIR_OK)
        status = compare_sides(comparison, sides);
    comparison->is_same &= status == RBIR_OK;
    for (int i = 0; i < opened; i++) {
        rbir_close_frames(&sides[i].frames);
        free(sides[i].raster.planes);
    }
    return status;
}

static rbir_status read_mosaics(rbir_comparison *comparison,
                                uint8_t (*mosaics)[RBIR_MOSAIC_BYTES]) {
    for (int i = 0; i < 2; i++) {
        rbir_picture picture;
        rbir_status status = rbir_read_picture(comparison->readings[i], NULL, &picture);

        if (status != RBIR_OK) {
            comparison->failed = comparison->readings[i];
            return status;
        }
        rbir_make_mosaic(&picture, mosaics[i]);
    }
    return RBIR_OK;
}

/*
 * Many programs drop a color profile and leave the numbers as they are. That is still the same
 * picture if it hardly changes the colors.
 */
static rbir_status compare_without_profile(rbir_comparison *comparison, int profiled) {
    uint8_t mosaics[2][RBIR_MOSAIC_BYTES];
    rbir_reading *reading = comparison->readings[profiled];
    rbir_status status = read_mosaics(comparison, mosaics);

    if (status != RBIR_OK || !rbir_mosaics_are_near(mosaics[0], mosaics[1]))
        return status;
    reading->ignores_profile = true;
    status = compare_files(comparison);
    reading->ignores_profile = false;
    if (comparison->is_same && comparison->wants_detail && comparison->detail == 0)
        comparison->detail = profiled == 0 ? 1 : -1;
    return status;
}

rbir_status rbir_compare_images(rbir_comparison *comparison) {
    const rbir_reading *a = comparison->readings[0], *b = comparison->readings[1];
    rbir_status status = compare_files(comparison);

    if (status != RBIR_OK || comparison->is_same || a->has_profile == b->has_profile ||
        !readings_agree(a, b))
        return status;
    return compare_without_profile(comparison, b->has_profile);
}
