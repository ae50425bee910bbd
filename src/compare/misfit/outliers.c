/*
 * What the prediction does not know of, as an earlier saving or another filter, leaves a misfit in
 * many blocks, and a changed digit in two or three. So the worst block is held against the fifth
 * worst.
 *
 * The numbers are in levels of 255, and were set with bench/duplicates pairs.
 */
#include "compare/misfit/outliers.h"

#include <math.h>

#include "base/integers.h"
#include "compare/pixels/pair.h"

enum { LAST = RBIR_WORST_BLOCKS - 1, FIFTH = 4 };

typedef struct rule {
    float least, factor;
} rule;

/* A change gives a misfit of one sign over several pixels, a spot, which noise seldom does. */
typedef struct rules {
    rule peak, spot;
} rules;

/* Intervals absorb most of the rounding that a lossless file shows. */
static const rules for_jpeg = {{2.3F, 2.1F}, {6, 1.5F}},
                   for_optimized_jpeg = {{6, 2.1F}, {4, 1.3F}};
static const rules for_lossless = {{8, 2}, {6, 1.5F}}, for_webp = {{6, 1.5F}, {6, 1.5F}};

/* A palette gives up a rare color. */
static const rules for_palette = {{11, 2}, {11, 3}};

/* HEIC, AVIF and JPEG XL give up a lone detail where that saves enough bits, but add none. */
static const rules for_others = {{11, 3}, {4, 1.5F}};

/* An earlier saving as JPEG bounds every coefficient, which shows more than the pixels do. */
static const rule for_multiples = {1, 2};

/* Several digits touch more blocks. Where nothing else is lost, this share of the busy ones may. */
static const rule for_several = {8, 4};
#define SEVERAL_SHARE 0.125F
#define FAINT_MULTIPLE 0.1F

/* Programs subsample chroma, and restore it, in different ways. */
static const rule for_chroma = {10, 2.5F};
#define LEAST_CHROMA_SHIFT 1.35F
#define CHROMA_SHIFT_PER_PEAK 0.1F
#define LEAST_CHROMA_OFFSET 0.5F

#define LEAST_TONE_SHIFT 0.6F
#define UNNAMED_TONE_SHIFT 0.4F

#define EXACT_PEAK 6
#define CERTAIN_PEAK 1.5F

/* Clipping, and shrinking in linear light, move the mean of a block as stark as print. */
#define STARK_ACTIVITY 100
#define OFFSET_PER_ACTIVITY 0.025F
#define LEAST_TONE_BLOCKS 8

#define BUSY_ACTIVITY 30
/* More is no sign of an earlier saving. */
#define MOST_HIDDEN_MULTIPLE 1.25F
#define BINS_PER_UNIT 16

static void add_worst(float *worst, float next) {
    for (int i = 0; i <= LAST && next > worst[LAST]; i++) {
        float lesser = rbir_lesser(worst[i], next);

        worst[i] = rbir_greater(worst[i], next);
        next = lesser;
    }
}

static int bin_of(float value) {
    return (int)rbir_lesser(RBIR_MULTIPLE_BINS - 1, value * BINS_PER_UNIT);
}

void rbir_tally_misfits(rbir_misfit_tally *tally, const rbir_prediction *prediction, int32_t row) {
    const rbir_blocks *blocks = &prediction->blocks;

    tally->is_optimized = prediction->is_optimized;
    for (int32_t column = 0; column < blocks->across; column++) {
        int32_t number = row * blocks->across + column;
        rbir_misfit misfit = RBIR_KERNEL(rbir_measure_misfit)(prediction, number);

        if (tally->all_peaks)
            tally->all_peaks[number] = misfit.peak;
        add_worst(tally->peaks, misfit.peak);
        add_worst(tally->spots, misfit.spot);
        add_worst(tally->multiples, misfit.multiple);
        /* The rim of an outer block is free, which would bias what is usual. */
        if (!rbir_is_inner_block(prediction, number))
            continue;
        if (misfit.activity >= BUSY_ACTIVITY)
            tally->by_multiple[bin_of(misfit.multiple)]++;

        /* Chroma has few tones, so a gray ground would drown a small object's tint. */
        if (blocks->channel != RBIR_Y && fabsf(misfit.offset) < LEAST_CHROMA_OFFSET)
            continue;

        int tone = rbir_clamp((int)misfit.level, 0, UINT8_MAX) * RBIR_TONES / 256;
        float leeway = OFFSET_PER_ACTIVITY * rbir_greater(0, misfit.activity - STARK_ACTIVITY);

        tally->by_tone[tone]++;
        tally->offsets[tone] +=
            misfit.offset - rbir_greater(-leeway, rbir_lesser(misfit.offset, leeway));
    }
}

static float tone_shift(const rbir_misfit_tally *tally) {
    float most = 0;

    for (int tone = 0; tone < RBIR_TONES; tone++)
        most = rbir_greater(most, fabsf((float)tally->offsets[tone]) /
                                      (float)(tally->by_tone[tone] + LEAST_TONE_BLOCKS));
    return most;
}

static int32_t busy_blocks(const rbir_misfit_tally *tally) {
    int32_t total = 0;

    for (int i = 0; i < RBIR_MULTIPLE_BINS; i++)
        total += tally->by_multiple[i];
    return total;
}

/* What a quarter of the busy blocks reach, and a few more. */
static float hidden_multiple(const rbir_misfit_tally *tally) {
    int32_t left = FIFTH + busy_blocks(tally) / 4;
    int bin = RBIR_MULTIPLE_BINS - 1;

    while (bin > 0 && (left -= tally->by_multiple[bin]) >= 0)
        bin--;

    float multiple = (float)bin / BINS_PER_UNIT;

    return multiple <= MOST_HIDDEN_MULTIPLE ? rbir_lesser(1, multiple) : 0;
}

static rules rules_for(const rbir_misfit_tally *tally, const rbir_reading *copy) {
    if (rbir_names_steps(copy))
        return tally->is_optimized ? for_optimized_jpeg : for_jpeg;
    if (!rbir_is_lossy(copy))
        return for_lossless;
    if (!copy->is_lossy)
        return for_palette;
    return rbir_is_format(copy, "webp") ? for_webp : for_others;
}

static bool exceeds(float worst, rule rule, float usual) {
    return worst > rule.least + rule.factor * usual;
}

static bool has_outlier(const rbir_misfit_tally *tally, const rbir_reading *copy) {
    rules rules = rules_for(tally, copy);
    rule rule = rules.peak;
    float worst = tally->peaks[0], usual = tally->peaks[FIFTH];
    int several = rbir_clamp((int)(SEVERAL_SHARE * busy_blocks(tally)), FIFTH, LAST);

    return exceeds(worst, rule, usual) ||
           exceeds(tally->spots[0], rules.spot, tally->spots[FIFTH]) ||
           (hidden_multiple(tally) < FAINT_MULTIPLE &&
            exceeds(worst - rule.least, for_several, tally->peaks[several])) ||
           (rbir_names_steps(copy) && worst > rule.least + usual &&
            exceeds(tally->multiples[0], for_multiples, tally->multiples[FIFTH]));
}

/* By how much a file's saving moves a flat tone. A block's first coefficient is 8 times its mean.
 */
static float rounding_of(const rbir_reading *reading) {
    return rbir_names_steps(reading) ? reading->quantization[0][0] / 16.0F
           : rbir_is_lossy(reading)  ? UNNAMED_TONE_SHIFT
                                     : 0;
}

static bool is_exact(const rbir_misfit_tally *tally) {
    return tally->peaks[0] < EXACT_PEAK;
}

rbir_misfit_verdict rbir_judge_chroma_misfits(const rbir_misfit_tally *tally,
                                              rbir_misfit_verdict luma) {
    float most_shift = LEAST_CHROMA_SHIFT + rbir_lesser(1, CHROMA_SHIFT_PER_PEAK * luma.usual_peak);
    bool stands_out = luma.is_close && exceeds(tally->peaks[0], for_chroma, tally->peaks[FIFTH]);

    return (rbir_misfit_verdict){.fits = !stands_out && tone_shift(tally) <= most_shift,
                                 .is_exact = luma.is_close && is_exact(tally),
                                 .usual_peak = tally->peaks[FIFTH]};
}

rbir_misfit_verdict rbir_judge_misfits(const rbir_misfit_tally *tally, const rbir_reading *copy,
                                       const rbir_reading *other) {
    float multiple = hidden_multiple(tally);
    float most_shift =
        LEAST_TONE_SHIFT + rounding_of(other) +
        (rbir_names_steps(copy) ? multiple : rbir_greater(multiple, rounding_of(copy)));

    return (rbir_misfit_verdict){
        .fits = !has_outlier(tally, copy) && tone_shift(tally) <= most_shift,
        .is_exact = is_exact(tally),
        .is_certain = rbir_names_steps(copy) && tally->peaks[0] < CERTAIN_PEAK,
        .is_close = tally->peaks[FIFTH] < EXACT_PEAK / 2.0F || is_exact(tally),
        .usual_peak = tally->peaks[FIFTH],
        .hidden_multiple = multiple};
}
