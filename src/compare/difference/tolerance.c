/*
 * A file's header tells only of its last saving. Earlier losses show in the pair itself, since
 * noise is alike wherever the contrast is alike, and a real change is not. So a cell may differ by
 * what the headers admit to, or by a multiple of what is usual for its contrast, up to a fixed cap.
 *
 * The numbers are in levels of 255, and were set with bench/duplicates pairs.
 */
#include "compare/difference/tolerance.h"

#include <math.h>

#include "base/integers.h"

enum { LUMA, CHROMA };

static const struct {
    float least, per_step, per_contrast; /* what the headers admit to */
    float multiple, cap;                 /* of the usual peak */
    float most_hidden_step, hidden_step_per_noise;
    float usual_step; /* at low frequencies, in the tables of a JPEG of quality 50 */
} rules[] = {
    [LUMA] = {2, 0.5F, 0.02F, 2.5F, 12, 4, 1.5F, 13},
    [CHROMA] = {3, 0.5F, 0.1F, 3, 30, 10, 3, 26},
};

/* WebP, HEIC and their like name no steps. These are about those of a JPEG of quality 60. */
static const rbir_loss unnamed_loss = {.step = {10, 18}, .offset = {1.5F, 1.5F}};

/* They also give up fine strokes of print. */
#define STARK_CONTRAST 64
#define PER_STARK_CONTRAST 0.05F

#define FLAT_CONTRAST 12

#define CLASSES 12
#define LEAST_CLASS_CELLS 24
#define USUAL_QUANTILE 0.7F
#define BINS_PER_LEVEL 4
#define BINS (16 * BINS_PER_LEVEL)

/* Between these, a changed digit grows faint, and the tolerance shrinks with it. */
#define LEGIBLE_PRINT 0.7F
#define ILLEGIBLE_PRINT 0.32F
#define ILLEGIBLE_EXACT_PRINT 0.26F

/* No codec tints a gray picture by more. */
#define MOST_TINT 2

#define BLANK_CONTRAST 6
#define LEAST_GRAIN_CELLS 64
#define BLANK_SHARE 0.995

/* Offsets are tested over squares of 2, 4, 8 and 16 cells a side. */
#define OFFSET_LEVELS 4

static size_t count_of(rbir_cells cells) {
    return (size_t)cells.across * cells.down;
}

static rbir_cell *cell_at(rbir_cells cells, int32_t x, int32_t y) {
    return &cells.all[(size_t)y * cells.across + x];
}

static float low_frequency_step(const uint16_t *table) {
    int sum = -table[0];

    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            sum += table[8 * row + column];
    return (float)sum / 8;
}

void rbir_add_loss(rbir_loss *loss, const rbir_reading *reading, float scale) {
    for (int kind = LUMA; kind <= CHROMA && rbir_is_lossy(reading); kind++) {
        const uint16_t *table = reading->quantization[kind];
        bool is_named = rbir_names_steps(reading);
        float step = (is_named ? low_frequency_step(table) : unnamed_loss.step[kind]) / scale;

        loss->step[kind] = sqrtf(loss->step[kind] * loss->step[kind] + step * step);
        /* A block's first coefficient is 8 times its mean, and is off by up to half a step. */
        loss->offset[kind] += (is_named ? table[0] / 16.0F : unnamed_loss.offset[kind]) + 0.25F;
    }
    loss->is_unnamed |= rbir_is_lossy(reading) && !rbir_names_steps(reading);
    loss->drops_detail |= rbir_drops_detail(reading);
    loss->is_resized |= scale > 1;
}

float rbir_most_luma_peak(const rbir_loss *loss) {
    return 40 + loss->step[LUMA];
}

/* A file may have lost more than its header says, as a PNG of a JPEG has. Its edges show that. */
static void add_hidden_loss(rbir_cells cells, rbir_loss *loss) {
    double sum = 0, count = LEAST_CLASS_CELLS;

    for (const rbir_cell *cell = cells.all; cell < cells.all + count_of(cells); cell++)
        if (cell->contrast[LUMA] >= FLAT_CONTRAST) {
            sum += sqrtf(rbir_greater(0, cell->grain[0] + cell->grain[1] - 2 * cell->shared_grain));
            count++;
        }

    float noise = (float)(sum / count);

    for (int kind = LUMA; kind <= CHROMA; kind++) {
        float step =
            rbir_lesser(rules[kind].most_hidden_step, rules[kind].hidden_step_per_noise * noise);

        step = rbir_greater(step, rules[kind].usual_step * loss->hidden_multiple);
        loss->step[kind] = rbir_greater(loss->step[kind], step);
        loss->offset[kind] = rbir_greater(loss->offset[kind], rbir_lesser(1.25F, 0.7F * noise));
    }
}

/* Colored edges disturb luma too. */
static float contrast_of(const rbir_cell *cell, int kind) {
    return cell->contrast[kind] + (kind == LUMA ? cell->contrast[CHROMA] / 2 : 0);
}

/* A codec's block may straddle cells, and spreads its noise over all of itself. */
static float contrast_around(rbir_cells cells, int32_t x, int32_t y, int kind) {
    float contrast = 0;

    for (int32_t row = rbir_max(0, y - 1); row < rbir_min(cells.down, y + 2); row++)
        for (int32_t column = rbir_max(0, x - 1); column < rbir_min(cells.across, x + 2); column++)
            contrast = rbir_greater(contrast, contrast_of(cell_at(cells, column, row), kind));
    return contrast;
}

/* Two classes to an octave. */
static int class_of(float contrast) {
    int32_t square = (int32_t)(contrast * contrast / 16);

    return square == 0 ? 0 : rbir_min(CLASSES - 1, 32 - __builtin_clz(square));
}

/* The usual peak in each class of contrast. Small classes are pooled, and noise never falls as the
 * contrast grows. */
static void measure_noise(rbir_cells cells, int kind, float *noise) {
    int32_t counts[CLASSES][BINS] = {0}, pooled[BINS] = {0}, total = 0;
    int unsettled = CLASSES;
    float usual = INFINITY;

    for (const rbir_cell *cell = cells.all; cell < cells.all + count_of(cells); cell++)
        counts[class_of(contrast_of(cell, kind))]
              [(int)rbir_lesser(BINS - 1, cell->peak[kind] * BINS_PER_LEVEL)]++;
    for (int rank = CLASSES - 1; rank >= 0; rank--) {
        for (int bin = 0; bin < BINS; bin++) {
            pooled[bin] += counts[rank][bin];
            total += counts[rank][bin];
        }
        if (total < LEAST_CLASS_CELLS && rank > 0)
            continue;

        int bin = 0;

        for (int32_t below = pooled[0]; below < total * USUAL_QUANTILE;)
            below += pooled[++bin];
        usual = rbir_lesser(usual, (float)bin / BINS_PER_LEVEL);
        while (unsettled > rank)
            noise[--unsettled] = usual;
        memset(pooled, 0, sizeof pooled);
        total = 0;
    }
}

/* Where a channel is at its limit, noise is cut off on one side, and no longer averages out. */
static float clipping_allowance(const rbir_cell *cell, int kind) {
    if (kind == CHROMA)
        return rbir_lesser(1, cell->clipped / 6) * 0.15F * cell->contrast[CHROMA];
    return 0.05F * cell->contrast[CHROMA] +
           rbir_lesser(1, cell->clipped / 6) *
               (0.05F * cell->contrast[LUMA] + 0.3F * cell->peak[CHROMA]);
}

static bool peaks_agree(rbir_cells cells, const rbir_loss *loss, int kind) {
    float least = rules[kind].least + rules[kind].per_step * loss->step[kind];
    float per_contrast =
        kind == CHROMA || loss->is_resized || loss->is_unnamed ? rules[kind].per_contrast : 0;
    float per_stark_contrast = kind == LUMA && loss->drops_detail ? PER_STARK_CONTRAST : 0;
    float legibility = kind == LUMA ? rbir_lesser(1, loss->print_kept / LEGIBLE_PRINT) : 1;
    float noise[CLASSES];

    measure_noise(cells, kind, noise);
    for (int32_t y = 0; y < cells.down; y++)
        for (int32_t x = 0; x < cells.across; x++) {
            const rbir_cell *cell = cell_at(cells, x, y);

            if (kind == CHROMA && loss->is_one_gray && cell->peak[kind] > MOST_TINT)
                return false;
            if (cell->peak[kind] < legibility * least)
                continue;

            float contrast = contrast_around(cells, x, y, kind);
            float admitted = least + per_contrast * contrast + clipping_allowance(cell, kind) +
                             per_stark_contrast * rbir_greater(0, contrast - STARK_CONTRAST);
            float usual =
                rbir_lesser(rules[kind].cap, 1 + rules[kind].multiple * noise[class_of(contrast)]);

            if (cell->peak[kind] >= rbir_greater(legibility * admitted, usual))
                return false;
        }
    return true;
}

/* Codecs leave faint noise of their own, which is forgiven if there is anything else to go by. */
bool rbir_is_independent_grain(double first, double second, double shared, bool is_blank) {
    double weaker = fmin(first, second);

    return weaker > (is_blank ? 0.03 : 0.8) && shared < 0.3 * weaker;
}

/*
 * Independent noise in the flat parts of both pictures means two exposures, or two scans. But a
 * coarse JPEG trades its source's grain for its own blocks.
 */
static bool has_grain_of_its_own(rbir_cells cells, const rbir_loss *loss) {
    double first = 0, second = 0, shared = 0, flat = 0, blank = 0;

    for (const rbir_cell *cell = cells.all; cell < cells.all + count_of(cells); cell++)
        if (cell->contrast[LUMA] < FLAT_CONTRAST) {
            first += cell->grain[0];
            second += cell->grain[1];
            shared += cell->shared_grain;
            flat++;
            blank += cell->contrast[LUMA] < BLANK_CONTRAST;
        }

    bool is_blank = blank > BLANK_SHARE * count_of(cells);

    return flat >= LEAST_GRAIN_CELLS && (is_blank || !loss->is_certain) &&
           rbir_is_independent_grain(first / flat, second / flat, shared / flat, is_blank);
}

/* A codec loses chroma's detail. Where that is cut off at a channel's limit, the mean moves too. */
static void forgive_clipped_chroma(rbir_cells cells, const rbir_loss *loss) {
    for (rbir_cell *cell = cells.all; cell < cells.all + count_of(cells); cell++) {
        float noise =
            cell->peak[CHROMA] - rbir_greater(fabsf(cell->offset[1]), fabsf(cell->offset[2]));
        float most =
            rbir_lesser(1, cell->clipped / 6) * rbir_lesser(0.25F * loss->step[CHROMA], noise);

        for (int channel = 1; channel < 3; channel++)
            cell->offset[channel] -= rbir_greater(-most, rbir_lesser(cell->offset[channel], most));
    }
}

/* Averages each four cells into one, in place. */
static rbir_cells halve(rbir_cells cells) {
    rbir_cells halved = {cells.all, (cells.across + 1) / 2, (cells.down + 1) / 2};

    for (int32_t y = 0; y < halved.down; y++)
        for (int32_t x = 0; x < halved.across; x++) {
            /* At an odd edge the cell before is taken too, so that there are always four. */
            int32_t right = rbir_min(2 * x + 1, cells.across - 1);
            int32_t bottom = rbir_min(2 * y + 1, cells.down - 1);
            rbir_cell mean = {0};

            for (int i = 0; i < 4; i++) {
                const rbir_cell *cell =
                    cell_at(cells, rbir_max(0, right - i % 2), rbir_max(0, bottom - i / 2));

                for (int kind = LUMA; kind <= CHROMA; kind++) {
                    mean.peak[kind] += cell->peak[kind] / 4;
                    mean.contrast[kind] += cell->contrast[kind] / 4;
                }
                for (int channel = 0; channel < 3; channel++)
                    mean.offset[channel] += cell->offset[channel] / 4;
            }
            *cell_at(halved, x, y) = mean;
        }
    return halved;
}

/* Noise averages out over a larger area, and another color does not. */
static bool offsets_agree(rbir_cells cells, const rbir_loss *loss, int level) {
    for (const rbir_cell *cell = cells.all; cell < cells.all + count_of(cells); cell++)
        for (int channel = 0; channel < 3; channel++) {
            int kind = channel == 0 ? LUMA : CHROMA;
            float offset = fabsf(cell->offset[channel]);
            float noise = 0.5F + 1.5F * rbir_greater(0, cell->peak[kind] - offset) +
                          0.15F * cell->contrast[CHROMA] + 0.02F * cell->contrast[LUMA];

            if (offset >= 0.6F + loss->offset[kind] + noise / level)
                return false;
        }
    return true;
}

/* Over the whole picture no noise is left, so the faintest tint shows. */
static bool means_agree(rbir_cells cells, const rbir_loss *loss) {
    for (int channel = 0; channel < 3; channel++) {
        double sum = 0;

        for (const rbir_cell *cell = cells.all; cell < cells.all + count_of(cells); cell++)
            sum += cell->offset[channel];
        if (fabs(sum) >= (1 + loss->offset[channel == 0 ? LUMA : CHROMA]) * count_of(cells))
            return false;
    }
    return true;
}

bool rbir_cells_agree(rbir_cells cells, rbir_loss loss) {
    add_hidden_loss(cells, &loss);

    forgive_clipped_chroma(cells, &loss);
    bool agree =
        loss.print_kept >= (loss.is_exact[LUMA] ? ILLEGIBLE_EXACT_PRINT : ILLEGIBLE_PRINT) &&
        !has_grain_of_its_own(cells, &loss) &&
        (loss.is_exact[LUMA] || peaks_agree(cells, &loss, LUMA)) &&
        ((loss.is_exact[CHROMA] && !loss.is_one_gray) || peaks_agree(cells, &loss, CHROMA)) &&
        means_agree(cells, &loss);

    for (int level = 1; level <= OFFSET_LEVELS && agree; level++) {
        cells = halve(cells);
        agree = offsets_agree(cells, &loss, level);
    }
    return agree;
}
