/* Resampling and filtering of layers. */
#include "scheme/copy/correlation/layers.h"

#include <math.h>
#include <string.h>

#define REACH 3
#define WIDE_VARIANCE 6

/* Sizes under this share of their mean, and under this many gray levels, are not amplified. */
#define FLOOR_SHARE 0.5F
#define FLOOR_LEVELS 4

/* Frames and captions lie at the rim, so weight sets in between these distances from an edge. */
#define RIM_START 0.02F
#define RIM_END 0.18F

#define PLACE_BITS 16

static inline int32_t clamp(int32_t value, int32_t high) {
    value = value < 0 ? 0 : value;
    return value > high ? high : value;
}

/* Bilinear, with the edges repeated.  */
static void resample(const float *restrict source, int32_t source_side, const rbir_map *map,
                     ptrdiff_t side, float *restrict layer, float *restrict inside) {
    const int32_t one = 1 << PLACE_BITS, last = (source_side - 1) * one - 1;
    float unit = (float)(source_side * one), first = 0.5F / (float)side - 0.5F;
    int32_t start[2], step[2][2];

    for (int axis = 0; axis < 2; axis++) {
        start[axis] = (int32_t)((rbir_map_point(map, axis, first, first) + 0.5F) * unit) - one / 2;
        step[axis][0] = (int32_t)(map->at[axis][0] * unit / (float)side);
        step[axis][1] = (int32_t)(map->at[axis][1] * unit / (float)side);
    }
    for (int32_t y = 0; y < side; y++, layer += side, inside += side)
        for (int32_t x = 0; x < (int32_t)side; x++) {
            int32_t free_x = start[0] + step[0][0] * x + step[0][1] * y;
            int32_t free_y = start[1] + step[1][0] * x + step[1][1] * y;
            int32_t at_x = clamp(free_x, last), at_y = clamp(free_y, last);
            int32_t cell = (at_y >> PLACE_BITS) * source_side + (at_x >> PLACE_BITS);
            float right = (float)(at_x & (one - 1)) / (float)one;
            float down = (float)(at_y & (one - 1)) / (float)one;
            float a = source[cell], b = source[cell + 1];
            float c = source[cell + source_side], d = source[cell + source_side + 1];
            float above = a + (b - a) * right, below = c + (d - c) * right;

            layer[x] = above + (below - above) * down;
            inside[x] = (float)((at_x == free_x) & (at_y == free_y));
        }
}

void RBIR_THIS_PATH(rbir_warp_layer)(const rbir_pyramid *pyramid, const rbir_map *map,
                                     ptrdiff_t side, float *layer, float *inside) {
    float area = fabsf(rbir_map_determinant(map));
    int level = 0;

    /* The finest level of which the layer skips few pixels. */
    while (level + 1 < RBIR_LEVELS &&
           area * (float)(RBIR_PIXELS >> 2 * level) > 2.2F * (float)(side * side))
        level++;
    resample(pyramid->levels[level], RBIR_SIDE >> level, map, side, layer, inside);
}

void RBIR_THIS_PATH(rbir_weigh_overlap)(const rbir_map *map, ptrdiff_t side, float *weights) {
    const rbir_map kept = *map;
    float pixel = 1 / (float)side;

    for (int32_t y = 0; y < side; y++, weights += side)
        for (int32_t x = 0; x < (int32_t)side; x++) {
            float across = ((float)x + 0.5F) * pixel - 0.5F,
                  down = ((float)y + 0.5F) * pixel - 0.5F;
            float in_first = rbir_lesser(0.5F - fabsf(across), 0.5F - fabsf(down));
            float in_second = rbir_lesser(0.5F - fabsf(rbir_map_point(&kept, 0, across, down)),
                                          0.5F - fabsf(rbir_map_point(&kept, 1, across, down)));

            weights[x] = rbir_ramp(rbir_lesser(in_first, in_second), RIM_START, RIM_END);
        }
}

/* Spreads a point, a little at a time. What reaches the ends stays there. */
static void find_taps(float variance, float taps[REACH + 1]) {
    memset(taps, 0, (REACH + 1) * sizeof *taps);
    taps[0] = 1;
    for (int pass = 0; pass < 2 * WIDE_VARIANCE && variance > 0; pass++) {
        float spill = variance < 0.5F ? variance / 2 : 0.25F;
        float inner = taps[1];

        for (int tap = 0; tap <= REACH; tap++) {
            float own = taps[tap], outer = tap < REACH ? taps[tap + 1] : own;

            taps[tap] += spill * (inner + outer - 2 * own);
            inner = own;
        }
        variance -= 0.5F;
    }
}

void RBIR_THIS_PATH(rbir_blur_layer)(const float *layer, ptrdiff_t side, float variance_x,
                                     float variance_y, float *blurred) {
    float across[REACH + 1], down[REACH + 1];
    _Alignas(64) float padded[16 + RBIR_SIDE + REACH];
    float *line = padded + 16;

    find_taps(variance_x, across);
    find_taps(variance_y, down);
    for (int32_t y = 0; y < side; y++, blurred += side) {
        const float *rows[2 * REACH + 1];

        for (int step = -REACH; step <= REACH; step++)
            rows[REACH + step] = layer + clamp(y + step, (int32_t)side - 1) * side;
        for (ptrdiff_t x = 0; x < side; x++) {
            float sum = down[0] * rows[REACH][x];

            for (int tap = 1; tap <= REACH; tap++)
                sum += down[tap] * (rows[REACH - tap][x] + rows[REACH + tap][x]);
            line[x] = sum;
        }
        for (int tap = 1; tap <= REACH; tap++) {
            line[-tap] = line[0];
            line[side - 1 + tap] = line[side - 1];
        }
        for (ptrdiff_t x = 0; x < side; x++) {
            float sum = across[0] * line[x];

            for (int tap = 1; tap <= REACH; tap++)
                sum += across[tap] * (line[x - tap] + line[x + tap]);
            blurred[x] = sum;
        }
    }
}

static void halve(const float *layer, ptrdiff_t side, float *restrict half, float *scratch) {
    RBIR_THIS_PATH(rbir_blur_layer)(layer, side, 0.5F, 0.5F, scratch);
    for (ptrdiff_t y = 0; y < side; y += 2, half += side / 2) {
        const float *above = scratch + y * side, *below = above + side;

        for (ptrdiff_t x = 0; x < side / 2; x++)
            half[x] = ((above[2 * x] + below[2 * x]) + (above[2 * x + 1] + below[2 * x + 1])) / 4;
    }
}

void RBIR_THIS_PATH(rbir_build_pyramid)(const rbir_picture *picture, const rbir_content *content,
                                        rbir_pyramid *pyramid, float *scratch) {
    const uint8_t *gray = (const uint8_t *)content->gray;
    rbir_map box = {0};

    for (int axis = 0; axis < 2; axis++) {
        int32_t pixels = axis == 0 ? picture->width : picture->height;

        pyramid->middle[axis] =
            (float)(content->first[axis] + content->end[axis]) / (2 * RBIR_SIDE);
        pyramid->share[axis] = (float)(content->end[axis] - content->first[axis]) / RBIR_SIDE;
        pyramid->resolution[axis] = pyramid->share[axis] * (float)clamp(pixels, RBIR_SIDE);
        box.at[axis][axis] = pyramid->share[axis];
        box.at[axis][2] = pyramid->middle[axis] - 0.5F;
    }
    for (int i = 0; i < RBIR_PIXELS; i++)
        scratch[i] = gray[i];
    if (rbir_map_determinant(&box) < 1)
        resample(scratch, RBIR_SIDE, &box, RBIR_SIDE, pyramid->levels[0], pyramid->levels[1]);
    else
        memcpy(pyramid->levels[0], scratch, sizeof(rbir_layer));
    for (int level = 1; level < RBIR_LEVELS; level++)
        halve(pyramid->levels[level - 1], RBIR_SIDE >> (level - 1), pyramid->levels[level],
              scratch);
}

void RBIR_THIS_PATH(rbir_layer_detail)(const float *layer, ptrdiff_t side, float *detail,
                                       float *scratch) {
    RBIR_THIS_PATH(rbir_blur_layer)(layer, side, 0.3F, 0.3F, detail);
    RBIR_THIS_PATH(rbir_blur_layer)(layer, side, WIDE_VARIANCE, WIDE_VARIANCE, scratch);
    for (ptrdiff_t i = 0; i < side * side; i++)
        detail[i] -= scratch[i];
}

float RBIR_THIS_PATH(rbir_layer_product)(const float *a, const float *b, ptrdiff_t side) {
    float columns[RBIR_COARSEST_SIDE] = {0};
    float sum = 0;

    for (ptrdiff_t row = 0; row < side * side; row += RBIR_COARSEST_SIDE)
#pragma GCC unroll 1
        for (int x = 0; x < RBIR_COARSEST_SIDE; x++)
            columns[x] += a[row + x] * b[row + x];
    for (int x = 0; x < RBIR_COARSEST_SIDE; x++)
        sum += columns[x];
    return sum;
}

void RBIR_THIS_PATH(rbir_level_gains)(const float *sizes, const float *inside, ptrdiff_t side,
                                      float *gains) {
    float mean = RBIR_THIS_PATH(rbir_layer_product)(sizes, inside, side) /
                 (RBIR_THIS_PATH(rbir_layer_product)(inside, inside, side) + 1);
    float floor = FLOOR_SHARE * mean + FLOOR_LEVELS;

    RBIR_THIS_PATH(rbir_blur_layer)(sizes, side, WIDE_VARIANCE, WIDE_VARIANCE, gains);
    for (ptrdiff_t i = 0; i < side * side; i++)
        gains[i] = 1 / (gains[i] + floor);
}
