/* The correction is fitted by least squares, to the misfits of a few busy blocks. */
#include "compare/misfit/correction.h"

#include <math.h>
#include <stdlib.h>

#include "base/integers.h"
#include "compare/pixels/least_squares.h"
#include "compare/pixels/pair.h"

enum { TERMS = RBIR_CORRECTION_TERMS };

#define MOST_VISITS 32768
#define LEAST_RIVALS 400
#define RIVAL_SHARE 0.1
#define LEAST_VARIATION 64
#define SLIVER_BLOCKS 3

/* A prime, so that steps of it visit every block once, and in no order that a layout could share.
 */
#define BLOCK_STEP 1000003

#define RIDGE 20

/* An encoder optimizes if allowing for that leaves no more than this share of the misfit. */
#define OPTIMIZED_SHARE 0.4F
#define LEAST_UNFIT 6

static int32_t variation_in(const rbir_raster *raster, rbir_box box) {
    int32_t sum = 0;

    for (int32_t y = box.top; y < box.bottom; y += 2) {
        const uint8_t *row = rbir_plane_of(raster, 1) + (size_t)y * raster->width + box.left;

        for (int x = 0; x < RBIR_BLOCK_SIDE; x++)
            sum += abs(row[x + 1] - row[x]) + abs(row[x + raster->width] - row[x]);
    }
    return sum;
}

/* Blocks at the edge are taken only from a sliver, which has few others. */
static int32_t merit_of(const rbir_prediction *prediction, int32_t number) {
    const rbir_blocks *blocks = &prediction->blocks;

    if (rbir_is_inner_block(prediction, number))
        return variation_in(prediction->actual, rbir_box_of_block(blocks, number));
    return rbir_min(blocks->across, blocks->down) <= SLIVER_BLOCKS ? LEAST_VARIATION : 0;
}

rbir_block_sample rbir_sample_blocks(const rbir_prediction *prediction) {
    int64_t count = (int64_t)prediction->blocks.across * prediction->blocks.down;
    int64_t most_rivals = (int64_t)fmax(LEAST_RIVALS, RIVAL_SHARE * (double)count);
    rbir_block_sample self = {0};

    for (int64_t i = 0, rivals = 0; i < count && i < MOST_VISITS && rivals < most_rivals; i++) {
        int32_t number = (int32_t)(i * BLOCK_STEP % count);
        struct rbir_sampled_block next = {number, merit_of(prediction, number)};
        int at = self.count;

        if (next.variation < LEAST_VARIATION)
            continue;
        for (; at > 0 && self.blocks[at - 1].variation < next.variation; at--)
            self.blocks[at] = self.blocks[at - 1];
        self.blocks[at] = next;
        self.count = rbir_min(self.count + 1, RBIR_SAMPLED_BLOCKS);
        rivals++;
    }
    return self;
}

rbir_sample_fit rbir_correct(rbir_prediction *prediction, const rbir_block_sample *sample,
                             int rounds) {
    rbir_prediction next = *prediction;
    rbir_sample_fit best = {.misfit = INFINITY};

    for (int round = 0; round < rounds && best.misfit > RBIR_EXACT_FIT; round++) {
        rbir_misfit_moments moments = {0};
        double step[TERMS];

        for (int i = 0; i < sample->count; i++)
            RBIR_KERNEL(rbir_add_misfit_moments)(&next, sample->blocks[i].number, &moments);

        float misfit = (float)moments.norms / rbir_max(1, sample->count);

        if (misfit > RBIR_CLEARLY_BETTER * best.misfit)
            break;
        best = (rbir_sample_fit){misfit, moments.unfit};
        *prediction = next;
        rbir_solve(&moments.sums[0][0], TERMS, RIDGE, step);
        for (int i = 0; i < TERMS; i++)
            next.correction[i] += (float)step[i];
    }
    return best;
}

/* A change in one place leaves too few blocks unfit to pass for the work of such an encoder. */
bool rbir_may_be_optimized(const rbir_prediction *prediction, rbir_sample_fit rounded) {
    return prediction->blocks.values && rounded.misfit > RBIR_EXACT_FIT &&
           rounded.unfit >= LEAST_UNFIT;
}

bool rbir_is_optimized(rbir_sample_fit rounded, rbir_sample_fit optimized) {
    return optimized.misfit < OPTIMIZED_SHARE * rounded.misfit ||
           rounded.unfit - optimized.unfit >= RBIR_SAMPLED_BLOCKS / 2;
}

float rbir_fit_correction(rbir_prediction *prediction) {
    rbir_block_sample sample = rbir_sample_blocks(prediction);
    rbir_prediction other = *prediction;

    if (sample.count < RBIR_LEAST_SAMPLED_BLOCKS)
        return INFINITY;

    rbir_sample_fit rounded = rbir_correct(prediction, &sample, RBIR_FINAL_ROUNDS);

    if (!rbir_may_be_optimized(prediction, rounded))
        return rounded.misfit;
    other.is_optimized = true;

    rbir_sample_fit optimized = rbir_correct(&other, &sample, RBIR_FINAL_ROUNDS);

    if (!rbir_is_optimized(rounded, optimized))
        return rounded.misfit;
    *prediction = other;
    return optimized.misfit;
}
