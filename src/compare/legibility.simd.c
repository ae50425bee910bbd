/*
 * Shrinking keeps the total variation across a wide stroke, and loses that of a stroke thinner than
 * a pixel. Print is told from a photo's fine texture by its ground, which is nearly all of one
 * tone.
 */
#include "compare/legibility.h"

#include <stdlib.h>

#include "base/integers.h"
#include "compare/pair.h"

/* In pixels of the shrunk picture. */
#define BLOCK_SIDE 16

/* Steps between neighbors, in levels. */
#define PLAIN_STEP 6
#define EDGE_STEP 32

#define LEAST_PLAIN_SHARE 0.7

/* The result holds for this share of the edges. A heading must not speak for the small print. */
#define FINEST_SHARE 0.1
#define SHARES 50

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
