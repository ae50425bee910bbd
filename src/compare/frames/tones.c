/*
 * Any file can hold a reduced picture, so no header is asked. Next to none of its neighboring
 * pixels are one level apart. That holds for a drawing too, but its lossy copy only adds ripples
 * around the edges, while rounding leaves contours on slopes and takes the grain from the ground.
 */
#include "compare/frames/tones.h"

#include <stdlib.h>

#include "base/integers.h"
#include "compare/misfit/palette.h"
#include "compare/pixels/pair.h"

#define COLOR_SET_BYTES ((1 << 24) / 8)
#define MOST_COLOR_SHARE 0.9
#define MOST_ROUNDED_LEVELS 128

/* A codec's ripples stay within such a block. */
#define BLOCK_SIDE 16
#define MOST_BLOCK_ROWS 64

#define GENTLE_STEP 6
#define MOST_GROUND_STEP 9 /* that of 5 bits */
#define MOST_FINE_SHARE 0.03
#define MOST_FINE_SHARE_OF_PALETTE 0.5 /* whose colors may crowd in one place */
#define MOST_DRAWN_SHARE 0.1
#define MOST_GRAIN_SHARE 0.3
#define RIPPLES_PER_CONTOUR 1.5
#define RIPPLES_PER_EDGE 0.25

/* Counts of pixels, by the step to their right neighbor. */
typedef struct steps {
    int32_t pixels;
    int32_t all, fine; /* of any height, and of one level */
    int32_t edges;     /* which the prediction has too */
    int32_t contours;  /* where the prediction is gentler, each by its excess in levels */
    int32_t ripples;   /* which only the prediction has */
    int32_t grain;     /* those of the ripples that lie in nearly flat blocks */
} steps;

typedef struct colors {
    int32_t count;
    int greens; /* levels of the channel that formats give the most bits */
} colors;

static int step_at(const rbir_raster *raster, size_t at) {
    int step = 0;

    for (int plane = 0; plane < RBIR_RASTER_RGB; plane++) {
        const uint8_t *samples = rbir_plane_of(raster, plane);

        step = rbir_max(step, abs(samples[at + 1] - samples[at]));
    }
    return step;
}

static void add_block(steps *sums, const rbir_raster *raster, const rbir_raster *prediction,
                      size_t corner) {
    int32_t ripples_before = sums->ripples;
    int highest = 0;

    for (size_t y = 0; y < BLOCK_SIDE; y++)
        for (size_t x = 0; x < BLOCK_SIDE - 1; x++) {
            size_t at = corner + y * raster->width + x;
            int own = step_at(raster, at), predicted = step_at(prediction, at);

            highest = rbir_max(highest, own);
            sums->all += own > 0;
            sums->fine += own == 1;
            sums->edges += own > 0 && predicted > GENTLE_STEP;
            sums->contours += own > predicted && predicted <= GENTLE_STEP ? own - predicted : 0;
            sums->ripples += own == 0 && predicted > 0;
        }
    sums->pixels += BLOCK_SIDE * (BLOCK_SIDE - 1);
    if (highest <= MOST_GROUND_STEP)
        sums->grain += sums->ripples - ripples_before;
}

static steps count_steps(rbir_overlay *overlay, const rbir_raster *raster,
                         const rbir_raster *prediction) {
    int32_t stride = BLOCK_SIDE * (1 + raster->height / (BLOCK_SIDE * MOST_BLOCK_ROWS));
    steps sums = {0};

    for (int32_t top = 0; top + BLOCK_SIDE <= raster->height && rbir_goes_on(overlay);
         top += stride)
        for (int32_t left = 0; left + BLOCK_SIDE <= raster->width; left += BLOCK_SIDE)
            add_block(&sums, raster, prediction, (size_t)top * raster->width + left);
    return sums;
}

static colors count_colors(rbir_overlay *overlay, const rbir_raster *raster) {
    uint8_t *seen = calloc(COLOR_SET_BYTES, 1);
    bool has_green[UINT8_MAX + 1] = {0};
    colors found = {0};

    rbir_got_memory(overlay, seen);
    for (size_t y = 0; seen && y < (size_t)raster->height && rbir_goes_on(overlay); y++)
        for (size_t at = y * raster->width; at < (y + 1) * raster->width; at++) {
            uint32_t color = rbir_color_at(raster, at);

            if (seen[color / 8] & 1 << color % 8)
                continue;
            seen[color / 8] |= 1 << color % 8;
            found.count++;
            found.greens += !has_green[color >> 8 & UINT8_MAX];
            has_green[color >> 8 & UINT8_MAX] = true;
        }
    free(seen);
    return found;
}

/* WebP and its like blur an edge between near colors into what looks like a slope. */
static bool is_drawing(steps sums, const rbir_reading *other) {
    if (rbir_drops_detail(other) && sums.all < MOST_DRAWN_SHARE * sums.pixels &&
        sums.ripples > sums.contours + RIPPLES_PER_EDGE * sums.edges)
        return true;
    return sums.ripples > RIPPLES_PER_CONTOUR * sums.contours + RIPPLES_PER_EDGE * sums.edges &&
           sums.grain <= MOST_GRAIN_SHARE * sums.ripples;
}

rbir_tones rbir_tones_of(rbir_overlay *overlay, const rbir_frame *frame,
                         const rbir_raster *prediction) {
    if (frame->reading->is_lossy)
        return RBIR_TONES_FULL;

    const rbir_reading *other_file = rbir_other_frame(overlay, frame)->reading;
    steps sums = count_steps(overlay, frame->raster, prediction);
    bool is_drawn = is_drawing(sums, other_file);

    /* A drawing may have gradients, if saving it is known to give the other. */
    bool is_coarse = sums.fine <= MOST_FINE_SHARE * sums.all ||
                     (is_drawn && other_file->is_lossy && overlay->is_exact);

    if (!is_coarse && sums.fine > MOST_FINE_SHARE_OF_PALETTE * sums.all)
        return RBIR_TONES_FULL;

    colors own = count_colors(overlay, frame->raster), other = count_colors(overlay, prediction);
    bool is_palette = own.count <= RBIR_PALETTE_COLORS;
    /* Dithering turns the grays of print into more colors, of fewer levels. */
    bool has_fewer = own.count < MOST_COLOR_SHARE * other.count || 2 * own.greens <= other.greens;

    if (!has_fewer || !(is_coarse || is_palette))
        return RBIR_TONES_FULL;
    if (is_drawn)
        return is_coarse ? RBIR_TONES_DRAWN : RBIR_TONES_FULL;
    /* A codec adds colors to a screenshot, and smooths the grain of a photo in it. */
    return !other_file->is_lossy || is_palette || own.greens <= MOST_ROUNDED_LEVELS
               ? RBIR_TONES_ROUNDED
               : RBIR_TONES_FULL;
}
