/*
 * Square layers of floats, on which pictures are aligned and compared.
 *
 * The results are the same on every machine and vector path: only correctly rounded operations are
 * used, none is fused, and sums over a layer run down its columns, so that lanes never mix.
 */
#ifndef RBIR_SCHEME_COPY_CORRELATION_LAYERS_H
#define RBIR_SCHEME_COPY_CORRELATION_LAYERS_H

#include <math.h>
#include <stddef.h>

#include "scheme/copy/content.h"

#define RBIR_LEVELS 3
#define RBIR_COARSEST_SIDE (RBIR_SIDE >> (RBIR_LEVELS - 1))

/* Rows are back to back. The side is RBIR_SIDE, or that halved once or twice. */
typedef float rbir_layer[RBIR_PIXELS] __attribute__((aligned(64)));

/* A picture's content, stretched over a square at each level of detail, the finest first. */
typedef struct rbir_pyramid {
    rbir_layer levels[RBIR_LEVELS];
    /* Per axis: where the content's middle is and how much it spans, in shares of the picture. */
    float middle[2];
    float share[2];
    /* Per axis: how many of the image's own pixels the finest level tells apart. */
    float resolution[2];
} rbir_pyramid;

/* An affine map between two squares, each from -0.5 to 0.5: rows for x and y, the shift last. */
typedef struct rbir_map {
    float at[2][3];
} rbir_map;

/* Larger terms would overflow the fixed-point places of a warp. */
#define RBIR_LARGEST_TERM 48

static inline float rbir_map_determinant(const rbir_map *map) {
    return map->at[0][0] * map->at[1][1] - map->at[0][1] * map->at[1][0];
}

static inline float rbir_map_point(const rbir_map *map, int axis, float x, float y) {
    return map->at[axis][0] * x + map->at[axis][1] * y + map->at[axis][2];
}

static inline float rbir_lesser(float a, float b) {
    return a < b ? a : b;
}

/* 0 up to the start, 1 from the end on. */
static inline float rbir_ramp(float value, float start, float end) {
    float share = (value - start) * (1 / (end - start));

    return (fabsf(share) - fabsf(share - 1) + 1) / 2;
}

RBIR_DECLARE_KERNEL(void, rbir_build_pyramid, const rbir_picture *picture,
                    const rbir_content *content, rbir_pyramid *pyramid, float *scratch);

/* Reads the pyramid where the map points. Inside gets 1 where that is on the content, or 0. */
RBIR_DECLARE_KERNEL(void, rbir_warp_layer, const rbir_pyramid *pyramid, const rbir_map *map,
                    ptrdiff_t side, float *layer, float *inside);

/* Gives 1 to the middle of what the two squares share, and less toward the rim of either. */
RBIR_DECLARE_KERNEL(void, rbir_weigh_overlap, const rbir_map *map, ptrdiff_t side, float *weights);

/* Blurs by a variance per axis, in pixels squared; from about 4 on, it averages 7 pixels. */
RBIR_DECLARE_KERNEL(void, rbir_blur_layer, const float *layer, ptrdiff_t side, float variance_x,
                    float variance_y, float *blurred);

/* Leaves the layer's detail, in gray levels. */
RBIR_DECLARE_KERNEL(void, rbir_layer_detail, const float *layer, ptrdiff_t side, float *detail,
                    float *scratch);

/*
 * Finds gains that bring sizes, such as those of details, near 1 everywhere. That undoes
 * changes of tone, and keeps one strong outline from outweighing all else.
 */
RBIR_DECLARE_KERNEL(void, rbir_level_gains, const float *sizes, const float *inside, ptrdiff_t side,
                    float *gains);

/* The sum of the products of two layers. */
RBIR_DECLARE_KERNEL(float, rbir_layer_product, const float *a, const float *b, ptrdiff_t side);

#endif
