/* Sums are kept by column, so every vector path adds in the same order. */
#include "compare/misfit/misfit.h"

#include <math.h>

#include "base/integers.h"
#include "compare/pixels/dct.h"
#include "compare/misfit/intervals.h"
#include "compare/pixels/pair.h"

enum { TERMS = RBIR_CORRECTION_TERMS };
enum { REACH = RBIR_CORRECTION_REACH, PATCH_SIDE = SIDE + 2 * REACH, STRIDE = 16 };

/* Resizers cut off overshoot between their passes, which moves print on white by this share. */
#define CLIPPING_SHARE 0.015F

#define MIDDLE_LEVEL 128

/* Of red, green and blue in each channel. */
static const float mixes[RBIR_CHANNELS][3] = {
    {0.299F, 0.587F, 0.114F}, {-0.168736F, -0.331264F, 0.5F}, {0.5F, -0.418688F, -0.081312F}};

/* The luma table of ITU-T T.81, annex K, which most programs scale. */
static const float usual_steps[AREA] = {
    16, 11, 10, 16, 24,  40,  51,  61,  12, 12, 14, 19, 26,  58,  60,  55,
    14, 13, 16, 24, 40,  57,  69,  56,  14, 17, 22, 29, 51,  87,  80,  62,
    18, 22, 37, 56, 68,  109, 103, 77,  24, 35, 55, 64, 81,  104, 113, 92,
    49, 64, 78, 87, 103, 121, 120, 101, 72, 92, 95, 98, 112, 100, 103, 99};

/* Beyond the picture its edge is repeated, as encoders do to fill a block. */
static inline void load(const rbir_raster *raster, int plane, rbir_box box, int reach, int stride,
                        float *restrict patch) {
    const uint8_t *samples = rbir_plane_of(raster, plane);
    int32_t left = box.left - reach, top = box.top - reach, side = SIDE + 2 * reach;
    bool is_inside = left >= 0 && left + stride <= raster->width;

    for (int y = 0; y < side; y++) {
        const uint8_t *row =
            samples + (size_t)rbir_clamp(top + y, 0, raster->height - 1) * raster->width;

        if (is_inside)
#pragma GCC unroll 1
            for (int x = 0; x < stride; x++)
                patch[y * stride + x] = row[left + x];
        else
            for (int x = 0; x < side; x++)
                patch[y * stride + x] = row[rbir_clamp(left + x, 0, raster->width - 1)];
    }
}

static inline void load_mixed(const rbir_raster *raster, const float *mix, rbir_box box,
                              rbir_square *restrict mixed) {
    rbir_square planes[3];

    for (int plane = 0; plane < 3; plane++)
        load(raster, plane, box, 0, SIDE, planes[plane].all);
    for (int i = 0; i < AREA; i++)
        mixed->all[i] =
            mix[0] * planes[0].all[i] + mix[1] * planes[1].all[i] + mix[2] * planes[2].all[i];
}

static inline void terms_at(const float *at, const float *place, float *terms) {
    enum { S = STRIDE };

    terms[0] = 0.7F * (at[1] - at[-1]) - 0.1F * (at[2] - at[-2]);
    terms[1] = 0.7F * (at[S] - at[-S]) - 0.1F * (at[2 * S] - at[-2 * S]);
    terms[2] = terms[0] * place[0];
    terms[3] = terms[1] * place[1];
    terms[4] = at[-1] + at[1] + at[-S] + at[S] - 4 * at[0];
    terms[5] = at[-S - 1] + at[-S + 1] + at[S - 1] + at[S + 1] - 4 * at[0];
    terms[6] = at[-2] + at[2] + at[-2 * S] + at[2 * S] - 4 * at[0];
}

/* With `slopes`, also gives how it changes with each weight. Each color clips by itself. */
static inline __attribute__((always_inline)) void load_corrected(const rbir_prediction *self,
                                                                 rbir_box box,
                                                                 rbir_square *restrict mixed,
                                                                 rbir_square *restrict slopes) {
    const rbir_raster *raster = self->predicted;
    const float *mix = mixes[self->blocks.channel];
    float place[] = {(float)(box.left + box.right) / raster->width - 1,
                     (float)(box.top + box.bottom) / raster->height - 1};

    *mixed = (rbir_square){0};
    for (int plane = 0; plane < 3; plane++) {
        float patch[PATCH_SIDE * STRIDE];

        load(raster, plane, box, REACH, STRIDE, patch);
        for (int y = 0; y < SIDE; y++)
#pragma GCC unroll 1
            for (int x = 0; x < SIDE; x++) {
                const float *at = patch + (REACH + y) * STRIDE + REACH + x;
                float terms[TERMS], level = at[0];

                terms_at(at, place, terms);
                for (int i = 0; i < TERMS; i++)
                    level += self->correction[i] * terms[i];

                float clipped = rbir_greater(0, rbir_lesser(level, UINT8_MAX));
                float weight = clipped == level ? mix[plane] : 0;

                mixed->all[y * SIDE + x] += mix[plane] * clipped;
                for (int i = 0; slopes && i < TERMS; i++)
                    slopes[i].all[y * SIDE + x] += weight * terms[i];
            }
    }
}

/* Takes the predicted block, and leaves its transform. */
static inline void find_misfit(const rbir_prediction *self, int32_t number, rbir_square *predicted,
                               rbir_square *restrict misfit) {
    const rbir_blocks *blocks = &self->blocks;
    rbir_square actual, pixels = *predicted;
    freedom freedom;

    rbir_transform(predicted, false);
    if (blocks->values) {
        const int16_t *values = blocks->values + (size_t)number * AREA;

        for (int i = 0; i < AREA; i++)
            actual.all[i] = values[i] * blocks->steps[i];
        if (blocks->channel == RBIR_Y)
            actual.all[0] += MIDDLE_LEVEL * SIDE;
    } else {
        load_mixed(self->actual, mixes[blocks->channel], rbir_box_of_block(blocks, number),
                   &actual);
        rbir_transform(&actual, false);
    }
    take_intervals(self, &actual, predicted, misfit);
    if (find_freedom(self, number, &pixels, &freedom))
        use_freedom(self, &actual, &pixels, &freedom, misfit);
}

void RBIR_THIS_PATH(rbir_add_misfit_moments)(const rbir_prediction *prediction, int32_t number,
                                             rbir_misfit_moments *moments) {
    rbir_square luma, terms[TERMS + 1] = {0}, *misfit = &terms[TERMS];

    load_corrected(prediction, rbir_box_of_block(&prediction->blocks, number), &luma, terms);
    find_misfit(prediction, number, &luma, misfit);

    float norm = sqrtf(rbir_product_of(misfit, misfit));

    moments->norms += norm;
    moments->unfit += norm > 1;
    /* Inside its interval, a coefficient is free. */
    for (int term = 0; term < TERMS && norm > 0; term++) {
        rbir_transform(&terms[term], false);
        for (int i = 0; i < AREA; i++)
            terms[term].all[i] = misfit->all[i] == 0 ? 0 : terms[term].all[i];
    }
    for (int i = 0; i <= TERMS && norm > 0; i++)
        for (int j = 0; j <= i; j++)
            moments->sums[i][j] += rbir_product_of(&terms[i], &terms[j]) / (norm + 2);
}

static inline float greatest_of(const float *values, int rows) {
    float columns[SIDE] = {0}, most = 0;

    for (int y = 0; y < rows; y++)
        for (int x = 0; x < SIDE; x++)
            columns[x] = rbir_greater(columns[x], values[y * SIDE + x]);
    for (int x = 0; x < SIDE; x++)
        most = rbir_greater(most, columns[x]);
    return most;
}

static inline float multiple_needed(const rbir_square *misfit) {
    float multiples[AREA];

    for (int i = 0; i < AREA; i++)
        multiples[i] = fabsf(misfit->all[i]) * (2 / usual_steps[i]);
    multiples[0] = 0;
    return greatest_of(multiples, SIDE);
}

/* The greatest magnitude of a sum of 2 x 2 pixels. */
static inline float greatest_window(const rbir_square *pixels) {
    float pairs[AREA - SIDE + 1] = {0}, windows[AREA - SIDE];

    for (int i = 0; i < AREA - SIDE; i++)
        pairs[i] = pixels->all[i] + pixels->all[i + SIDE];
    for (int i = 0; i < AREA - SIDE; i++)
        windows[i] = i % SIDE < SIDE - 1 ? fabsf(pairs[i] + pairs[i + 1]) : 0;
    return greatest_of(windows, SIDE - 1);
}

static inline float peak_of(const rbir_square *pixels) {
    rbir_square squares;

    for (int i = 0; i < AREA; i++)
        squares.all[i] = pixels->all[i] * pixels->all[i];
    return sqrtf(greatest_window(&squares));
}

/* In pixels, what is left of a misfit if any predicted coefficient may have been weakened. */
static inline rbir_square added_to(const rbir_square *predicted, const rbir_square *misfit) {
    rbir_square added;

    for (int i = 0; i < AREA; i++) {
        float whole = -predicted->all[i], gap = misfit->all[i];

        added.all[i] =
            gap - rbir_greater(rbir_lesser(0, whole), rbir_lesser(gap, rbir_greater(0, whole)));
    }
    rbir_transform(&added, true);
    return added;
}

static inline void load_predicted(const rbir_prediction *self, rbir_box box, rbir_square *mixed) {
    bool is_corrected = false;

    for (int i = 0; i < TERMS; i++)
        is_corrected |= self->correction[i] != 0;
    if (is_corrected)
        load_corrected(self, box, mixed, NULL);
    else
        load_mixed(self->predicted, mixes[self->blocks.channel], box, mixed);
}

/* Each sample is the mean of its pixels. */
static inline void load_subsampled(const rbir_prediction *self, rbir_box box,
                                   rbir_square *restrict samples) {
    int across = self->blocks.span[0], down = self->blocks.span[1];
    int shifts[] = {across / 2, down / 2};

    *samples = (rbir_square){0};
    for (int top = 0; top < down * SIDE; top += SIDE)
        for (int left = 0; left < across * SIDE; left += SIDE) {
            rbir_box part = {box.left + left, box.top + top, box.left + left + SIDE,
                             box.top + top + SIDE};
            rbir_square pixels;

            load_predicted(self, part, &pixels);
            for (int y = 0; y < SIDE; y++)
                for (int x = 0; x < SIDE; x++)
                    samples->all[((top + y) >> shifts[1]) * SIDE + ((left + x) >> shifts[0])] +=
                        pixels.all[y * SIDE + x];
        }
    for (int i = 0; i < AREA; i++)
        samples->all[i] *= 1 / (float)(across * down);
}

static inline bool reaches_a_limit(const rbir_square *luma) {
    int count = 0;

    for (int i = 0; i < AREA; i++)
        count += fabsf(luma->all[i] - UINT8_MAX / 2.0F) > UINT8_MAX / 2.0F - 0.5F;
    return count >= SIDE;
}

rbir_misfit RBIR_THIS_PATH(rbir_measure_misfit)(const rbir_prediction *prediction, int32_t number) {
    const rbir_blocks *blocks = &prediction->blocks;
    rbir_square predicted, misfit;

    if (blocks->span[0] * blocks->span[1] > 1)
        load_subsampled(prediction, rbir_box_of_block(blocks, number), &predicted);
    else
        load_predicted(prediction, rbir_box_of_block(blocks, number), &predicted);

    bool is_clipped =
        prediction->is_resized && blocks->channel == RBIR_Y && reaches_a_limit(&predicted);

    find_misfit(prediction, number, &predicted, &misfit);

    rbir_misfit result = {.multiple = multiple_needed(&misfit),
                          .offset = misfit.all[0] / SIDE,
                          .level = predicted.all[0] / SIDE +
                                   (blocks->channel == RBIR_Y ? 0 : MIDDLE_LEVEL)};

    bool fits = result.multiple == 0 && result.offset == 0;
    rbir_square added;

    predicted.all[0] = 0;
    if (!fits && prediction->drops_detail)
        added = added_to(&predicted, &misfit);
    /* A mean and a slope are no detail. */
    predicted.all[1] = predicted.all[SIDE] = 0;
    result.activity = sqrtf(rbir_product_of(&predicted, &predicted));
    if (fits)
        return result;

    float leeway = is_clipped * (1 + prediction->is_optimized) * CLIPPING_SHARE * result.activity;

    rbir_transform(&misfit, true);
    result.peak = rbir_greater(0, peak_of(&misfit) - leeway);
    result.spot =
        rbir_greater(0, greatest_window(prediction->drops_detail ? &added : &misfit) / 2 - leeway);
    return result;
}
