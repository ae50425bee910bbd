/* A least-squares fit, which stays near zero where a picture has too little detail to tell. */
#include "compare/difference/resampling.h"

#include <math.h>

#include "base/integers.h"
#include "compare/pixels/least_squares.h"

#define MOST_VISITS 4096
#define LEAST_RANGE 24

/* A prime, so that steps of it visit every tile once, and in no order that a layout could share. */
#define TILE_STEP 1000003

/* The ridge, in units of the noise's variance. Noise of neighboring samples is far from
 * independent. */
#define RIDGE 1000

static bool has_detail(const rbir_pair *pair, int32_t left, int32_t top) {
    int32_t right = rbir_min(left + RBIR_TILE_SIDE, pair->width);
    uint8_t low = UINT8_MAX, high = 0;

    for (int32_t y = top; y < rbir_min(top + RBIR_TILE_SIDE, pair->height); y += 3) {
        const uint8_t *row = pair->planes[1][1] + (size_t)y * pair->width;

        for (int32_t x = left; x < right; x += 2) {
            low = row[x] < low ? row[x] : low;
            high = row[x] > high ? row[x] : high;
        }
        if (high - low >= LEAST_RANGE)
            return true;
    }
    return false;
}

rbir_tile_sample rbir_sample_tiles(const rbir_pair *pair) {
    int64_t across = (pair->width + RBIR_TILE_SIDE - 1) / RBIR_TILE_SIDE;
    int64_t tiles = across * ((pair->height + RBIR_TILE_SIDE - 1) / RBIR_TILE_SIDE);
    rbir_tile_sample sample = {0};

    for (int64_t i = 0; i < tiles && i < MOST_VISITS && sample.count < RBIR_MOST_SAMPLED_TILES;
         i++) {
        int64_t tile = (tiles / 2 + i * TILE_STEP) % tiles;
        int32_t left = tile % across * RBIR_TILE_SIDE, top = tile / across * RBIR_TILE_SIDE;

        if (has_detail(pair, left, top)) {
            sample.left[sample.count] = left;
            sample.top[sample.count++] = top;
        }
    }
    return sample;
}

static double moment(const rbir_moments *moments, int i, int j) {
    return moments->sums[rbir_max(i, j)][rbir_min(i, j)];
}

/* The sum of squares of the terms first <= i < end, so weighted. */
static double energy(const rbir_moments *moments, const double *weights, int first, int end) {
    double sum = 0;

    for (int i = first; i < end; i++)
        for (int j = first; j < end; j++)
            sum += weights[i] * weights[j] * moment(moments, i, j);
    return fabs(sum);
}

rbir_fit rbir_fit_resampling(const rbir_pair *pair, const rbir_tile_sample *sample,
                             rbir_tile_workspace *workspace) {
    rbir_moments moments = {0};
    rbir_fit fit = {0};
    double weights[RBIR_TERMS + 1] = {[RBIR_TERMS] = -1};

    if (sample->count == 0)
        return fit;
    for (int i = 0; i < sample->count; i++)
        RBIR_KERNEL(rbir_add_moments)(pair, sample->left[i], sample->top[i], workspace, &moments);

    /* A first fit tells how much noise there is. */
    rbir_solve(&moments.sums[0][0], RBIR_TERMS, RIDGE, weights);
    rbir_solve(&moments.sums[0][0], RBIR_TERMS,
               RIDGE * (0.1 + energy(&moments, weights, 0, RBIR_TERMS + 1) / moments.count),
               weights);
    for (int i = 0; i < RBIR_TERMS; i++)
        fit.resampling.weights[i] = (float)weights[i];

    double slopes = moment(&moments, RBIR_TERM_SHIFT_X, RBIR_TERM_SHIFT_X) +
                    moment(&moments, RBIR_TERM_SHIFT_Y, RBIR_TERM_SHIFT_Y);
    /* At a period of 4, the second derivative multiplies by -2, and the fourth by 4. */
    double gap =
        weights[RBIR_TERM_BLUR_X] + weights[RBIR_TERM_BLUR_Y] - 4 * weights[RBIR_TERM_CUTOFF];

    fit.shift = (float)sqrt(2 * energy(&moments, weights, 0, RBIR_TERM_BLUR_X) / (slopes + 1));
    /* In a picture without fine detail, the blur is fitted to noise, and explains little of it. */
    double blurring = energy(&moments, weights, RBIR_TERM_BLUR_X, RBIR_TERM_CLIPPING);
    double certainty =
        blurring / (blurring + energy(&moments, weights, 0, RBIR_TERMS + 1) + 0.1 * moments.count);

    fit.softening = (float)(certainty * gap / (1 + fabs(gap) / 2));
    fit.error =
        (float)(energy(&moments, weights, RBIR_TERM_BLUR_X, RBIR_TERMS + 1) / moments.count);
    return fit;
}
