/*
 * How well two aligned pictures agree: the correlation of their slopes, in the direction in which
 * it is least. Two pages of text share their lines, but not what runs along them.
 */
#include "scheme/copy/correlation/alignment.h"

#include <math.h>
#include <string.h>

/* The blur that a pixel stands for, and the blur that is added against noise, in its own size. */
#define PIXEL_VARIANCE 0.3F
#define ADDED_VARIANCE 0.3F

/* A direction with less than about this share of the slopes has little say. */
#define QUIET_SHARE 0.03F

/* With detail in only so many pixels, as in one small word, differences count double. */
#define SCANT_DETAIL 40

/* Blocks that correlate less than this are in conflict, and their share counts this many times. */
#define BLOCK 8
#define CONFLICT_BELOW 0.8F
#define CONFLICT_WEIGHT 3

/* A picture's slopes along x and y at an even contrast, and their sizes before that. */
typedef struct slopes {
    float *along[2];
    float *sizes;
} slopes;

/* The size of a picture's own pixels along one axis of the frame, squared, in the layer's. */
static float coarseness(const rbir_pyramid *pyramid, float x, float y) {
    float across = x * pyramid->resolution[0], down = y * pyramid->resolution[1];

    return RBIR_PIXELS / (across * across + down * down);
}

static void find_slopes(rbir_pair *pair, const float *layer, const float *variances,
                        slopes result) {
    float *restrict across = result.along[0], *restrict down = result.along[1];
    float *restrict blurred = pair->layers[6], *restrict gains = pair->layers[7];
    const float *weights = pair->inside;

    RBIR_THIS_PATH(rbir_blur_layer)(layer, RBIR_SIDE, variances[0], variances[1], blurred);
    /* Where a neighbor is missing or lies in the next row, the weight is 0. */
    for (int i = 0; i < RBIR_SIDE; i++)
        across[i] = down[i] = across[RBIR_PIXELS - 1 - i] = down[RBIR_PIXELS - 1 - i] = 0;
    for (int i = RBIR_SIDE; i < RBIR_PIXELS - RBIR_SIDE; i++) {
        float counted = (float)(weights[i] > 0.001F);

        across[i] = (blurred[i + 1] - blurred[i - 1]) * counted;
        down[i] = (blurred[i + RBIR_SIDE] - blurred[i - RBIR_SIDE]) * counted;
    }
    for (int i = 0; i < RBIR_PIXELS; i++)
        result.sizes[i] = fabsf(across[i]) + fabsf(down[i]);
    RBIR_THIS_PATH(rbir_level_gains)(result.sizes, weights, RBIR_SIDE, gains);
    for (int i = 0; i < RBIR_PIXELS; i++) {
        across[i] *= gains[i] * weights[i];
        down[i] *= gains[i] * weights[i];
    }
}

/* The sums of products of slopes: along x, along y and along the two diagonals. */
static void sum_by_direction(slopes a, slopes b, float sums[4]) {
    float mixed = RBIR_THIS_PATH(rbir_layer_product)(a.along[0], b.along[1], RBIR_SIDE) +
                  RBIR_THIS_PATH(rbir_layer_product)(a.along[1], b.along[0], RBIR_SIDE);

    for (int axis = 0; axis < 2; axis++)
        sums[axis] = RBIR_THIS_PATH(rbir_layer_product)(a.along[axis], b.along[axis], RBIR_SIDE);
    sums[2] = (sums[0] + sums[1] + mixed) / 2;
    sums[3] = (sums[0] + sums[1] - mixed) / 2;
}

/* A pixel of the coarser picture covers pixel_area pixels of the layers. */
static float least_correlation(slopes a, slopes b, float pixel_area) {
    float shared[4], own_a[4], own_b[4];
    float least = 1, detail;

    sum_by_direction(a, b, shared);
    sum_by_direction(a, a, own_a);
    sum_by_direction(b, b, own_b);
    for (int direction = 0; direction < 4; direction++) {
        float both = shared[direction] + QUIET_SHARE * (shared[0] + shared[1]);
        float first = own_a[direction] + QUIET_SHARE * (own_a[0] + own_a[1]);
        float second = own_b[direction] + QUIET_SHARE * (own_b[0] + own_b[1]);

        least = rbir_lesser(least, both > 0 ? both / sqrtf(first * second) : 0);
    }
    detail = rbir_lesser(own_a[0] + own_a[1], own_b[0] + own_b[1]) / pixel_area;
    return fmaxf(0, 1 - (1 - least) * (1 + SCANT_DETAIL / (detail + 1)));
}

enum { SHARED, OWN_A, OWN_B, SIZE_A, SIZE_B, BLOCK_SUMS };

static void sum_blocks(slopes a, slopes b, int top, float blocks[][BLOCK_SUMS]) {
    float columns[BLOCK_SUMS][RBIR_SIDE] = {0};

    for (int y = top; y < top + BLOCK; y++)
        for (int x = 0; x < RBIR_SIDE; x++) {
            int i = y * RBIR_SIDE + x;

            columns[SHARED][x] += a.along[0][i] * b.along[0][i] + a.along[1][i] * b.along[1][i];
            columns[OWN_A][x] += a.along[0][i] * a.along[0][i] + a.along[1][i] * a.along[1][i];
            columns[OWN_B][x] += b.along[0][i] * b.along[0][i] + b.along[1][i] * b.along[1][i];
            columns[SIZE_A][x] += a.sizes[i];
            columns[SIZE_B][x] += b.sizes[i];
        }
    for (int block = 0; block < RBIR_SIDE / BLOCK; block++)
        for (int sum = 0; sum < BLOCK_SUMS; sum++) {
            float total = 1e-6F;

            for (int x = 0; x < BLOCK; x++)
                total += columns[sum][block * BLOCK + x];
            blocks[block][sum] = total;
        }
}

/*
 * The share of the detail that lies where both pictures have like amounts of it, but not the same,
 * as on two labels. A watermark or a sticker is much stronger or flatter than what it covers.
 */
static float conflict(slopes a, slopes b, const float *weights) {
    float contrast = (RBIR_THIS_PATH(rbir_layer_product)(a.sizes, weights, RBIR_SIDE) + 1) /
                     (RBIR_THIS_PATH(rbir_layer_product)(b.sizes, weights, RBIR_SIDE) + 1);
    float conflicting = 0, total = 0;

    for (int top = 0; top < RBIR_SIDE; top += BLOCK) {
        float blocks[RBIR_SIDE / BLOCK][BLOCK_SUMS];

        sum_blocks(a, b, top, blocks);
        for (int block = 0; block < RBIR_SIDE / BLOCK; block++) {
            const float *sums = blocks[block];
            float detail = rbir_lesser(sums[OWN_A], sums[OWN_B]);
            float ratio = sums[SIZE_A] / (sums[SIZE_B] * contrast);
            float correlation = sums[SHARED] / sqrtf(sums[OWN_A] * sums[OWN_B]);

            total += detail;
            conflicting += detail * rbir_ramp(rbir_lesser(ratio, 1 / ratio), 0.55F, 0.85F) *
                           (1 - rbir_ramp(correlation, CONFLICT_BELOW / 2, CONFLICT_BELOW));
        }
    }
    return conflicting / total;
}

float RBIR_THIS_PATH(rbir_agreement)(rbir_pair *pair, const rbir_pose *pose) {
    const rbir_pyramid *frame = &pair->pyramids[pose->frame];
    const rbir_pyramid *other = &pair->pyramids[!pose->frame];
    slopes a = {{pair->layers[0], pair->layers[1]}, pair->layers[2]};
    slopes b = {{pair->layers[3], pair->layers[4]}, pair->layers[5]};
    float variances[2][2];
    float pixel_area = 1, overlap;

    /* The sharper picture is blurred to match the other. */
    for (int axis = 0; axis < 2; axis++) {
        float own[2] = {coarseness(frame, axis == 0, axis == 1),
                        coarseness(other, pose->map.at[0][axis], pose->map.at[1][axis])};
        float wanted = (PIXEL_VARIANCE + ADDED_VARIANCE) * fmaxf(own[0], own[1]);

        pixel_area *= sqrtf(fmaxf(own[0], own[1]));
        variances[0][axis] = wanted - PIXEL_VARIANCE * own[0];
        variances[1][axis] = wanted - PIXEL_VARIANCE * own[1];
    }
    RBIR_THIS_PATH(rbir_warp_layer)(other, &pose->map, RBIR_SIDE, pair->warped, pair->inside);
    overlap =
        RBIR_THIS_PATH(rbir_layer_product)(pair->inside, pair->inside, RBIR_SIDE) / RBIR_PIXELS;
    RBIR_THIS_PATH(rbir_weigh_overlap)(&pose->map, RBIR_SIDE, pair->inside);
    find_slopes(pair, frame->levels[0], variances[0], a);
    find_slopes(pair, pair->warped, variances[1], b);

    /* A small enough part of any picture matches some part of another. */
    return rbir_lesser(
        1, least_correlation(a, b, pixel_area) /
               (1 + CONFLICT_WEIGHT * conflict(a, b, pair->inside)) *
               rbir_ramp(overlap, 0.28F, 0.55F) *
               rbir_ramp(overlap * fabsf(rbir_map_determinant(&pose->map)), 0.11F, 0.23F));
}
