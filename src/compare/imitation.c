/*
 * The closer the larger frame is shrunk to how the smaller was made, the less difference need be
 * tolerated. So the usual ways are tried on a few busy blocks, and that of the least misfit is
 * taken.
 */
#include "compare/imitation.h"

#include <math.h>
#include <stdlib.h>

#include "base/integers.h"
#include "compare/least_squares.h"
#include "compare/pair.h"

enum { TERMS = RBIR_CORRECTION_TERMS, REACH = RBIR_CORRECTION_REACH };

#define SAMPLED_BLOCKS 40
#define MOST_VISITS 8192
#define MOST_RIVALS 400
#define LEAST_VARIATION 64
#define SLIVER_BLOCKS 3

/* A correction could be bent to fewer, and be wrong everywhere else. */
#define LEAST_BLOCKS 8

/* A prime, so that steps of it visit every block once, and in no order that a layout could share.
 */
#define BLOCK_STEP 1000003

#define TRIAL_ROUNDS 3
#define FINAL_ROUNDS 8
#define RIDGE 20

/* A mean misfit that the rounding of pixels accounts for. */
#define EXACT 0.25F
#define CLEARLY_BETTER 0.97F

typedef struct sample {
    int count;
    struct sampled_block {
        int32_t number, variation;
    } blocks[SAMPLED_BLOCKS + 1]; /* the busiest first; the last is room to drop one */
} sample;

static int32_t variation_in(const rbir_raster *raster, rbir_box box) {
    int32_t sum = 0;

    for (int32_t y = box.top; y < box.bottom; y += 2) {
        const uint8_t *row = rbir_plane_of(raster, 1) + (size_t)y * raster->width + box.left;

        for (int x = 0; x < RBIR_BLOCK_SIDE; x++)
            sum += abs(row[x + 1] - row[x]) + abs(row[x + raster->width] - row[x]);
    }
    return sum;
}

static rbir_box with_reach(rbir_box box, const rbir_raster *raster) {
    return (rbir_box){rbir_max(0, box.left - REACH), rbir_max(0, box.top - REACH),
                      rbir_min(box.right + REACH, raster->width),
                      rbir_min(box.bottom + REACH, raster->height)};
}

/* Blocks at the edge are taken only from a sliver, which has few others. */
static int32_t merit_of(const rbir_prediction *prediction, int32_t number) {
    const rbir_blocks *blocks = &prediction->blocks;

    if (rbir_is_inner_block(prediction, number))
        return variation_in(prediction->actual, rbir_box_of_block(blocks, number));
    return rbir_min(blocks->across, blocks->down) <= SLIVER_BLOCKS ? LEAST_VARIATION : 0;
}

static sample sample_of(const rbir_prediction *prediction) {
    int64_t count = (int64_t)prediction->blocks.across * prediction->blocks.down;
    sample self = {0};

    for (int64_t i = 0, rivals = 0; i < count && i < MOST_VISITS && rivals < MOST_RIVALS; i++) {
        int32_t number = (int32_t)(i * BLOCK_STEP % count);
        struct sampled_block next = {number, merit_of(prediction, number)};
        int at = self.count;

        if (next.variation < LEAST_VARIATION)
            continue;
        for (; at > 0 && self.blocks[at - 1].variation < next.variation; at--)
            self.blocks[at] = self.blocks[at - 1];
        self.blocks[at] = next;
        self.count = rbir_min(self.count + 1, SAMPLED_BLOCKS);
        rivals++;
    }
    return self;
}

/* Steps of Gauss and Newton, from the correction that is there. Returns the mean misfit. */
static float correct(rbir_prediction *prediction, const sample *sample, int rounds) {
    rbir_prediction next = *prediction;
    float least = INFINITY;

    for (int round = 0; round < rounds && least > EXACT; round++) {
        rbir_misfit_moments moments = {0};
        double step[TERMS];

        for (int i = 0; i < sample->count; i++)
            RBIR_KERNEL(rbir_add_misfit_moments)(&next, sample->blocks[i].number, &moments);

        float misfit = (float)moments.norms / rbir_max(1, sample->count);

        if (misfit > CLEARLY_BETTER * least)
            break;
        least = misfit;
        *prediction = next;
        rbir_solve(&moments.sums[0][0], TERMS, RIDGE, step);
        for (int i = 0; i < TERMS; i++)
            next.correction[i] += (float)step[i];
    }
    return least;
}

float rbir_fit_correction(rbir_prediction *prediction) {
    sample sample = sample_of(prediction);

    return sample.count >= LEAST_BLOCKS ? correct(prediction, &sample, FINAL_ROUNDS) : INFINITY;
}

typedef struct trials {
    rbir_overlay *overlay;
    const rbir_raster *source;
    rbir_raster *shrunk;
    bool is_turned; /* a file's first corner is not the top left */
    rbir_prediction uncorrected;
    sample sample;
    rbir_resize_method best;
    float misfit; /* of the best */
} trials;

static bool shrink_sample(trials *self, const rbir_resize_method *method) {
    rbir_resizer resizer;
    bool goes_on = rbir_got_memory(self->overlay, rbir_open_resizer(&resizer, method, self->source,
                                                                    self->shrunk)) &&
                   rbir_goes_on(self->overlay);

    for (int i = 0; i < self->sample.count && goes_on; i++) {
        rbir_box box = rbir_box_of_block(&self->uncorrected.blocks, self->sample.blocks[i].number);

        for (int plane = 0; plane < RBIR_RASTER_RGB; plane++)
            RBIR_KERNEL(rbir_resize)(&resizer, plane, with_reach(box, self->shrunk));
    }
    rbir_close_resizer(&resizer);
    return goes_on;
}

/* A later method must be clearly better, lest noise choose it. */
static void try_method(trials *self, rbir_resize_method method) {
    if (self->misfit <= EXACT || self->overlay->status != RBIR_OK || !shrink_sample(self, &method))
        return;

    rbir_prediction prediction = self->uncorrected;
    float misfit = correct(&prediction, &self->sample, TRIAL_ROUNDS);

    if (misfit < CLEARLY_BETTER * self->misfit) {
        self->misfit = misfit;
        self->best = method;
        self->overlay->prediction = prediction;
    }
}

static void try_filters(trials *self, rbir_resize_method method) {
    for (method.filter = RBIR_FILTER_CUBIC; method.filter < RBIR_FILTERS; method.filter++)
        try_method(self, method);
}

/*
 * Some programs keep the scale exact and round the size, so the edges gain or lose part of a pixel:
 * the far ones, or both alike. The picture may have been turned since, which makes any edge the far
 * one.
 */
static void try_exact_scale(trials *self, rbir_resize_method method, double step,
                            double most_excess) {
    static const double shares[][2] = {{0.5, 0.5}, {0, 0}, {1, 0}, {0, 1}, {1, 1}};
    const rbir_raster *source = self->source, *target = self->shrunk;
    double excess[] = {source->width - step * target->width,
                       source->height - step * target->height};
    double farther = fmax(fabs(excess[0]), fabs(excess[1])) / step;

    for (int i = 0; i < (self->is_turned ? 5 : 2) && farther > 0.02 && farther < most_excess; i++) {
        for (int axis = 0; axis < 2; axis++) {
            method.origin[axis] = shares[i][axis] * excess[axis];
            method.step[axis] = step;
        }
        try_method(self, method);
    }
}

/* Filters that take whole pixels settle a tie the other way in a picture that is stored mirrored.
 */
static void try_mirrored_ties(trials *self, rbir_resize_method method) {
    for (int mirrors = 1; mirrors < 4; mirrors++)
        for (method.filter = RBIR_FILTER_BOX; method.filter < RBIR_FILTERS; method.filter++) {
            method.origin[0] = mirrors & 1 ? -1e-6 : 0;
            method.origin[1] = mirrors & 2 ? -1e-6 : 0;
            try_method(self, method);
        }
}

static void try_other_scales(trials *self, rbir_resize_method plain) {
    bool is_tall = self->source->width < self->source->height;
    double step = plain.step[is_tall];

    if (step > 1.2) {
        try_exact_scale(self, self->best, step, 0.51);
        try_exact_scale(self, self->best, plain.step[!is_tall], 0.51);
    }
    plain.filter = RBIR_FILTER_AREA;
    if (step > 1.5)
        try_exact_scale(self, plain, round(step), 1);
    if (self->best.step[0] != plain.step[0] || self->best.step[1] != plain.step[1])
        try_filters(self, self->best);
}

rbir_resize_method rbir_imitate_shrinking(rbir_overlay *overlay) {
    rbir_raster *shrunk = &overlay->buffers[RBIR_SHRUNK];
    rbir_resize_method plain = rbir_stretching(RBIR_FILTER_CUBIC, overlay->larger.raster, shrunk);
    rbir_resize_method in_linear_light = plain;
    trials self = {.overlay = overlay,
                   .source = overlay->larger.raster,
                   .shrunk = shrunk,
                   .is_turned = overlay->larger.reading->orientation > 1 ||
                                overlay->smaller.reading->orientation > 1,
                   .uncorrected = overlay->prediction,
                   .sample = sample_of(&overlay->prediction),
                   .best = plain,
                   .misfit = INFINITY};

    try_filters(&self, plain);
    in_linear_light.in_linear_light = true;
    try_method(&self, in_linear_light);
    in_linear_light.filter = RBIR_FILTER_LANCZOS;
    try_method(&self, in_linear_light);
    try_other_scales(&self, plain);
    if (self.is_turned)
        try_mirrored_ties(&self, plain);
    if (self.misfit > EXACT && shrink_sample(&self, &self.best))
        correct(&overlay->prediction, &self.sample, FINAL_ROUNDS);
    return self.best;
}
