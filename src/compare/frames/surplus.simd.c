/* Sums are kept by frequency, so every vector path adds in the same order. */
#include "compare/frames/surplus.h"

#include <math.h>

#include "compare/pixels/dct.h"

enum { SIDE = RBIR_BLOCK_SIDE, AREA = RBIR_BLOCK_AREA };

/* Covers the rounding of pixels and of color conversions. */
#define LEAST_MARGIN 1.2F

#define HIGHER_FREQUENCY 3

#define HISTOGRAM_BINS 100
#define LEAST_CLUSTERED 4
#define CLUSTERED_SHARE 0.8F

/* Sharpening multiplies a frequency by up to this, and adds nothing. */
#define MOST_GAIN 1.6F

void RBIR_THIS_PATH(rbir_transform_block)(const rbir_pair *pair, int32_t left, int32_t top,
                                          rbir_block *block) {
    for (int picture = 0; picture < 2; picture++) {
        const uint8_t *const *planes = pair->planes[picture];
        rbir_square luma;

        for (int y = 0; y < SIDE; y++) {
            size_t at = (size_t)(top + y) * pair->width + left;

            for (int x = 0; x < SIDE; x++)
                luma.all[y * SIDE + x] =
                    rbir_luma(planes[0][at + x], planes[1][at + x], planes[2][at + x]);
        }
        rbir_transform(&luma, false);
        memcpy(block->coefficients[picture], luma.all, sizeof luma.all);
    }
}

rbir_surplus RBIR_THIS_PATH(rbir_count_surplus)(const rbir_block *blocks, int count,
                                                const float *steps, float margin_share) {
    float products[AREA] = {0}, squares[AREA] = {0}, errors[AREA] = {0}, gains[AREA];
    float kept_errors[AREA] = {0}, kept_error = 0, rounding_error = 0;
    int32_t counts[AREA] = {0}, kept[AREA] = {0};
    rbir_surplus surplus = {0};

    for (const rbir_block *block = blocks; block < blocks + count; block++)
        for (int i = 0; i < AREA; i++) {
            float predicted = block->coefficients[0][i], actual = block->coefficients[1][i];

            products[i] += predicted * actual;
            squares[i] += predicted * predicted;
            float square = (actual - predicted) * (actual - predicted);
            bool is_kept = fabsf(actual) > 0.75F * steps[i];

            errors[i] += square;
            kept_errors[i] += is_kept ? square : 0;
            kept[i] += is_kept;
        }
    for (int i = 0; i < AREA; i++)
        gains[i] = rbir_greater(1, rbir_lesser(MOST_GAIN, products[i] / (squares[i] + 1)));
    for (const rbir_block *block = blocks; block < blocks + count; block++) {
        const float *predicted = block->coefficients[0], *actual = block->coefficients[1];
        float columns[SIDE] = {0}, variation = 0;

        for (int i = 1; i < SIDE; i++)
            columns[i] = fabsf(predicted[i]);
        for (int v = 1; v < SIDE; v++)
            for (int u = 0; u < SIDE; u++)
                columns[u] += fabsf(predicted[v * SIDE + u]);
        for (int u = 0; u < SIDE; u++)
            variation += columns[u];

        float margin = LEAST_MARGIN + margin_share * variation;

        for (int i = 0; i < AREA; i++)
            counts[i] += fabsf(actual[i]) > gains[i] * fabsf(predicted[i]) + steps[i] / 2 + margin;
    }
    /* A block's mean is no detail. */
    for (int i = 1; i < AREA; i++) {
        surplus.count += (float)counts[i] / count;
        surplus.error += errors[i] / count / AREA;
        kept_error += kept_errors[i];
        rounding_error += (float)kept[i] * steps[i] * steps[i] / 12;
        if (i / SIDE >= HIGHER_FREQUENCY || i % SIDE >= HIGHER_FREQUENCY)
            surplus.sharpness += squares[i] / count / AREA;
    }
    surplus.rounding = (kept_error + 1) / (rounding_error + 1);
    return surplus;
}

static bool clusters_at(const int32_t *counts, int step, float leeway) {
    int32_t near = 0, all = 0;

    for (int value = (int)leeway + 1; value < HISTOGRAM_BINS; value++) {
        int rest = value % step;

        all += counts[value];
        near += rest <= leeway || step - rest <= leeway ? counts[value] : 0;
    }
    return all >= LEAST_CLUSTERED && near >= CLUSTERED_SHARE * all;
}

void RBIR_THIS_PATH(rbir_find_earlier_steps)(const rbir_block *blocks, int count, float *steps) {
    for (int i = 1; i < AREA; i++) {
        int32_t counts[HISTOGRAM_BINS + 1] = {0};
        float leeway = LEAST_MARGIN + steps[i] / 2;
        int step = HISTOGRAM_BINS - 1;

        for (const rbir_block *block = blocks; block < blocks + count; block++)
            counts[(int)rbir_lesser(HISTOGRAM_BINS, fabsf(block->coefficients[1][i]) + 0.5F)]++;
        /* Finer steps than that fit any values. */
        while (step > 4 * leeway && !clusters_at(counts, step, rbir_greater(leeway, step / 8.0F)))
            step--;
        if (step > 4 * leeway)
            steps[i] = step;
    }
}
