/* Makes excerpts. */
#include "compare/summary/excerpt.h"

#include <math.h>
#include <stdlib.h>

#include "base/integers.h"
#include "compare/difference/tolerance.h"

/* A stroke of small print still shows in a raster of this size. */
#define MOST_RASTER_PIXELS (256 * 256)
/* Most of a codec's noise does not, at this many pixels along each of the raster's. */
#define LEAST_SCALE 2

/* In levels of a single pixel: that of an earlier saving, which no header admits to. */
#define HIDDEN_NOISE 10

#define BLANK_RANGE 16
#define FLAT_RANGE 48

void rbir_size_excerpts(rbir_excerpt_plan *plan, int32_t width, int32_t height) {
    double scale = fmax(LEAST_SCALE, sqrt((double)width * height / MOST_RASTER_PIXELS));

    plan->width = rbir_max(1, (int32_t)(width / scale));
    plan->height = rbir_max(1, (int32_t)(height / scale));
}

static int range_of(const rbir_raster *raster) {
    uint8_t low = UINT8_MAX, high = 0;

    for (size_t i = 0; i < (size_t)raster->width * raster->height; i++) {
        low = raster->planes[i] < low ? raster->planes[i] : low;
        high = raster->planes[i] > high ? raster->planes[i] : high;
    }
    return high - low;
}

/* What smoothing by 1 2 1 takes away. */
static void measure_grain(const rbir_raster *patch, rbir_excerpt *excerpt) {
    int32_t stride = patch->width, squares = 0;

    for (int i = 0; i < RBIR_GRAIN_SAMPLES; i++) {
        const uint8_t *at =
            patch->planes + (i / RBIR_GRAIN_SIDE + 1) * stride + i % RBIR_GRAIN_SIDE + 1;
        int grain = 12 * at[0] - 2 * (at[-1] + at[1] + at[-stride] + at[stride]) - at[-stride - 1] -
                    at[-stride + 1] - at[stride - 1] - at[stride + 1];

        grain = rbir_max(INT8_MIN, rbir_min(grain, INT8_MAX));
        excerpt->grain[i] = (int8_t)grain;
        squares += grain * grain;
    }
    excerpt->grain_square =
        (float)squares / (RBIR_GRAIN_SAMPLES * RBIR_GRAIN_UNIT * RBIR_GRAIN_UNIT);
}

static rbir_status read_grain(rbir_reading *reading, rbir_excerpt *excerpt) {
    int32_t side = RBIR_GRAIN_SIDE + 2;
    rbir_box box = {(reading->width - side) / 2, (reading->height - side) / 2, 0, 0};
    rbir_raster patch = {
        .kind = RBIR_RASTER_GRAY, .detail = RBIR_DETAIL_FINE, .width = side, .height = side};

    if (box.left < 0 || box.top < 0)
        return RBIR_OK;
    box.right = box.left + side;
    box.bottom = box.top + side;

    rbir_status status = rbir_read_raster(reading, &box, &patch);

    if (status == RBIR_OK && range_of(&patch) < FLAT_RANGE)
        measure_grain(&patch, excerpt);
    free(patch.planes);
    return status;
}

/* Whether nearly all of it is of one tone, but for specks. */
static bool is_blank(const rbir_raster *raster) {
    size_t counts[256] = {0}, pixels = (size_t)raster->width * raster->height, within = 0;

    for (size_t i = 0; i < pixels; i++)
        counts[raster->planes[i]]++;
    for (int level = 0; level < 256 && within < 0.995 * pixels; level++)
        within += counts[level] - (level >= BLANK_RANGE ? counts[level - BLANK_RANGE] : 0);
    return within >= 0.995 * pixels;
}

rbir_status rbir_begin_excerpt(rbir_reading *reading, const rbir_excerpt_plan *plan,
                               rbir_raster *raster, rbir_excerpt *excerpt) {
    *raster = (rbir_raster){.kind = RBIR_RASTER_GRAY,
                            .detail = RBIR_DETAIL_FINE,
                            .width = plan->width,
                            .height = plan->height};

    rbir_status status = rbir_read_raster(reading, NULL, raster);
    rbir_loss loss = {0};

    if (status != RBIR_OK)
        return status;

    float scale = (float)reading->width / plan->width;

    rbir_add_loss(&loss, reading, scale);
    *excerpt = (rbir_excerpt){.width = reading->width,
                              .height = reading->height,
                              .noise = loss.offset[0] + 1.5F * loss.step[0] + HIDDEN_NOISE / scale};
    /* Any other picture has more to tell it by, and is not worth decoding at its full size. */
    return is_blank(raster) ? read_grain(reading, excerpt) : RBIR_OK;
}

typedef struct place {
    int32_t spread;
    int32_t number;
} place;

static int compare_wider_first(const void *a, const void *b) {
    const place *first = a, *second = b;

    return first->spread != second->spread ? second->spread - first->spread
                                           : first->number - second->number;
}

bool rbir_choose_places(rbir_excerpt_plan *plan, const rbir_raster *const *rasters, int count) {
    int32_t pixels = plan->width * plan->height;
    place *places = calloc(pixels, sizeof *places);

    if (!places)
        return false;
    for (int32_t i = 0; i < pixels; i++) {
        int32_t sum = 0, squares = 0;

        for (int j = 0; j < count; j++) {
            sum += rasters[j]->planes[i];
            squares += rasters[j]->planes[i] * rasters[j]->planes[i];
        }
        places[i] = (place){(int32_t)(squares - (int64_t)sum * sum / rbir_max(1, count)), i};
    }
    qsort(places, pixels, sizeof *places, compare_wider_first);
    for (int i = 0; i < RBIR_EXCERPT_PLACES; i++)
        plan->places[i] = places[i % pixels].number;
    free(places);
    return true;
}

void rbir_finish_excerpt(const rbir_excerpt_plan *plan, const rbir_raster *raster,
                         rbir_excerpt *excerpt) {
    for (int i = 0; i < RBIR_EXCERPT_PLACES; i++) {
        excerpt->levels[i] = raster->planes[plan->places[i]];
        /* Alternate signs cancel what blurring and tone do to all places alike. */
        excerpt->projection += i % 2 ? excerpt->levels[i] : -excerpt->levels[i];
    }
}
