/*
 * Shrinking keeps the total variation across a wide stroke, and loses that of a stroke thinner than
 * a pixel. Print is told from a photo's fine texture by its ground, which is nearly all of one
 * tone.
 */
#include "compare/difference/legibility.h"

#include <stdlib.h>

#include "base/integers.h"
#include "compare/pixels/pair.h"

/* In pixels of the shrunk picture. */
#define BLOCK_SIDE RBIR_PRINT_BLOCK_SIDE

/* Steps between neighbors, in levels. */
#define PLAIN_STEP 6
#define EDGE_STEP 32

#define LEAST_PLAIN_SHARE 0.7

/* The result holds for this share of the edges. A heading must not speak for the small print. */
#define FINEST_SHARE 0.1
#define SHARES 50

/* Print in hue alone: the least range of one color, and the most share of that in luma. */
#define LEAST_HUE_RANGE 48
#define MOST_LUMA_SHARE 0.15F

/* How often a row and a column together cross strokes of print. The edge of a shape gives 2. */
#define LEAST_CROSSINGS 2.6F

/* Another digit moves some pixel by more than this share of the range. */
#define MOST_GAP_SHARE 0.3F

typedef struct variation {
    int64_t total;
    int64_t of_edges;
    int64_t plain; /* a count */
    int64_t count;
} variation;

static variation variation_in(const rbir_raster *raster, rbir_box box) {
    variation sums = {0};

    box.right = rbir_min(box.right, raster->width - 1);
    for (int32_t y = box.top; y < rbir_min(box.bottom, raster->height - 1); y++) {
        const uint8_t *row = rbir_plane_of(raster, 1) + (size_t)y * raster->width;
        int32_t total = 0, of_edges = 0, plain = 0;

        for (int32_t x = box.left; x < box.right; x++) {
            int32_t step = abs(row[x + 1] - row[x]) + abs(row[x + raster->width] - row[x]);

            total += step;
            of_edges += step >= EDGE_STEP ? step : 0;
            plain += step <= PLAIN_STEP;
        }
        sums.total += total;
        sums.of_edges += of_edges;
        sums.plain += plain;
        sums.count += rbir_max(0, box.right - box.left);
    }
    return sums;
}

float RBIR_THIS_PATH(rbir_print_kept)(const rbir_raster *source, const rbir_raster *shrunk) {
    double across = (double)source->width / shrunk->width;
    double down = (double)source->height / shrunk->height;
    int64_t plain = 0, count = 0, edges = 0, edges_by_share[SHARES + 1] = {0};
    int share = 0;

    for (int32_t top = 0; top < shrunk->height; top += BLOCK_SIDE)
        for (int32_t left = 0; left < shrunk->width; left += BLOCK_SIDE) {
            rbir_box block = {left, top, left + BLOCK_SIDE, top + BLOCK_SIDE};
            variation before =
                variation_in(source, (rbir_box){(int32_t)(left * across), (int32_t)(top * down),
                                                (int32_t)(block.right * across),
                                                (int32_t)(block.bottom * down)});

            plain += before.plain;
            count += before.count;
            edges += before.of_edges;
            if (before.of_edges > 0) {
                double kept = variation_in(shrunk, block).total * across / before.of_edges;

                edges_by_share[kept < 1 ? (int)(kept * SHARES) : SHARES] += before.of_edges;
            }
        }
    if (edges == 0 || plain < LEAST_PLAIN_SHARE * count)
        return 1;
    for (int64_t finer = edges_by_share[0]; finer < FINEST_SHARE * edges;)
        finer += edges_by_share[++share];
    /* Only a pattern of single pixels loses more than that. */
    return rbir_greater((float)share / SHARES, (float)(1 / (across * down)));
}

bool RBIR_THIS_PATH(rbir_is_plain)(const rbir_raster *raster) {
    variation all = variation_in(raster, (rbir_box){0, 0, raster->width, raster->height});

    return all.plain >= LEAST_PLAIN_SHARE * all.count;
}

enum { AREA = BLOCK_SIDE * BLOCK_SIDE };

static inline void load_block(const rbir_pair *pair, int picture, int plane, size_t corner,
                              uint8_t *restrict levels) {
    for (int y = 0; y < BLOCK_SIDE; y++)
        memcpy(levels + y * BLOCK_SIDE,
               pair->planes[picture][plane] + corner + (size_t)y * pair->width, BLOCK_SIDE);
}

static inline int range_of(const uint8_t *levels) {
    uint8_t low = UINT8_MAX, high = 0;

    for (int i = 0; i < AREA; i++) {
        low = levels[i] < low ? levels[i] : low;
        high = levels[i] > high ? levels[i] : high;
    }
    return high - low;
}

static inline float crossings_in(const uint8_t *levels, int range) {
    int32_t total = 0;

    for (int i = 0; i < AREA - BLOCK_SIDE; i++)
        if ((i + 1) % BLOCK_SIDE != 0)
            total += abs(levels[i + 1] - levels[i]) + abs(levels[i + BLOCK_SIDE] - levels[i]);
    return (float)total / (float)(range * (BLOCK_SIDE - 1));
}

static void survey_block(const rbir_pair *pair, int picture, size_t corner,
                         rbir_hue_survey *survey) {
    uint8_t colors[3][AREA], luma[AREA], other[AREA];
    int widest = 0, range = 0, gap = 0;

    for (int plane = 0; plane < 3; plane++) {
        load_block(pair, picture, plane, corner, colors[plane]);

        int own = range_of(colors[plane]);

        widest = own > range ? plane : widest;
        range = rbir_max(range, own);
    }
    if (range < LEAST_HUE_RANGE)
        return;
    for (int i = 0; i < AREA; i++)
        luma[i] = (uint8_t)((77 * colors[0][i] + 150 * colors[1][i] + 29 * colors[2][i]) >> 8);
    if (range_of(luma) > MOST_LUMA_SHARE * range)
        return;
    load_block(pair, !picture, widest, corner, other);
    for (int i = 0; i < AREA; i++)
        gap = rbir_max(gap, abs(colors[widest][i] - other[i]));
    survey->has_print |= crossings_in(colors[widest], range) >= LEAST_CROSSINGS;
    survey->differs |= gap > MOST_GAP_SHARE * range;
}

void RBIR_THIS_PATH(rbir_survey_hues)(const rbir_pair *pair, int32_t top, rbir_hue_survey *survey) {
    for (int32_t left = 0; left + BLOCK_SIDE <= pair->width; left += BLOCK_SIDE)
        for (int picture = 0; picture < 2; picture++)
            survey_block(pair, picture, (size_t)top * pair->width + left, survey);
}
