/*
 * The closer the larger frame is shrunk to how the smaller was made, the less difference need be
 * tolerated. So the usual ways are tried on a few busy blocks, and that of the least misfit is
 * taken.
 */
#include "compare/frames/imitation.h"

#include <math.h>

#include "base/integers.h"
#include "compare/misfit/correction.h"

enum { REACH = RBIR_CORRECTION_REACH };

#define TRIAL_ROUNDS 3

/* In pixels of the smaller frame. */
#define LEAST_STRETCH 0.04F
#define MOST_ROUNDING 0.6

typedef struct trials {
    rbir_overlay *overlay;
    const rbir_raster *source;
    rbir_raster *target;
    bool is_turned; /* a file's first corner is not the top left */
    rbir_prediction uncorrected;
    rbir_block_sample sample;
    /* The best so far. */
    rbir_resize_method best;
    rbir_prediction prediction;
    rbir_sample_fit fit;
} trials;

static rbir_box with_reach(rbir_box box, const rbir_raster *raster) {
    return (rbir_box){rbir_max(0, box.left - REACH), rbir_max(0, box.top - REACH),
                      rbir_min(box.right + REACH, raster->width),
                      rbir_min(box.bottom + REACH, raster->height)};
}

static bool resize_sample(trials *self, const rbir_resize_method *method) {
    rbir_resizer resizer;
    bool goes_on = rbir_got_memory(self->overlay, rbir_open_resizer(&resizer, method, self->source,
                                                                    self->target)) &&
                   rbir_goes_on(self->overlay);

    for (int i = 0; i < self->sample.count && goes_on; i++) {
        rbir_box box = rbir_box_of_block(&self->uncorrected.blocks, self->sample.blocks[i].number);

        for (int plane = 0; plane < RBIR_RASTER_RGB; plane++)
            RBIR_KERNEL(rbir_resize)(&resizer, plane, with_reach(box, self->target));
    }
    rbir_close_resizer(&resizer);
    return goes_on;
}

static void try_within(trials *self, rbir_resize_method method, float factor) {
    if ((self->fit.misfit <= RBIR_EXACT_FIT && self->fit.unfit == 0) ||
        self->overlay->status != RBIR_OK || !resize_sample(self, &method))
        return;

    rbir_prediction prediction = self->uncorrected;
    rbir_sample_fit next = rbir_correct(&prediction, &self->sample, TRIAL_ROUNDS);

    if (next.misfit < factor * self->fit.misfit) {
        self->best = method;
        self->prediction = prediction;
        self->fit = next;
    }
}

/* A later method must be clearly better, lest noise choose it. */
static void try_method(trials *self, rbir_resize_method method) {
    try_within(self, method, RBIR_CLEARLY_BETTER);
}

static void try_clipping(trials *self) {
    rbir_resize_method method = self->best;

    if (method.in_linear_light ||
        (method.filter != RBIR_FILTER_CUBIC && method.filter != RBIR_FILTER_LANCZOS))
        return;
    method.passes = RBIR_ACROSS_FIRST;
    try_method(self, method);
    method.passes = RBIR_DOWN_FIRST;
    try_method(self, method);
}

/*
 * Of two copies, either may have had its size rounded, at a scale that is no longer known. So a
 * fitted stretch from the first corner is taken into the method, if it is no more than that gives.
 */
static void try_fitted_scale(trials *self) {
    rbir_resize_method method = self->best;
    int32_t sources[] = {self->source->width, self->source->height};
    int32_t targets[] = {self->target->width, self->target->height};
    bool is_stretched = false;

    for (int axis = 0; axis < 2; axis++) {
        float shift = self->prediction.correction[axis];
        float stretch = self->prediction.correction[2 + axis];
        double step = method.step[axis] * (1 + 2.0 * stretch / targets[axis]);

        if (method.origin[axis] == 0 && fabsf(stretch) > LEAST_STRETCH &&
            fabsf(shift - stretch) < fabsf(stretch) / 2 &&
            fabs(sources[axis] / step - targets[axis]) < MOST_ROUNDING) {
            method.step[axis] = step;
            is_stretched = true;
        }
    }
    if (is_stretched)
        try_within(self, method, 1 / RBIR_CLEARLY_BETTER);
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
    const rbir_raster *source = self->source, *target = self->target;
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

/* Phones have the JPEG decoder halve a photo, and browsers do so themselves, as often as fits. Some
 * libraries stop one short of that. */
static void try_halvings(trials *self, rbir_resize_method method) {
    static const rbir_filter filters[] = {RBIR_FILTER_BILINEAR, RBIR_FILTER_CUBIC,
                                          RBIR_FILTER_LANCZOS};

    for (method.halvings = 1; method.halvings <= RBIR_MOST_HALVINGS &&
                              fmin(method.step[0], method.step[1]) > 1 << method.halvings;
         method.halvings++)
        for (size_t i = 0; i < sizeof filters / sizeof *filters; i++) {
            method.filter = filters[i];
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

static rbir_resize_method plain_method(const trials *self) {
    return rbir_stretching(RBIR_FILTER_CUBIC, self->source, self->target);
}

static void try_all(trials *self) {
    rbir_resize_method plain = plain_method(self), in_linear_light = plain;

    try_filters(self, plain);
    in_linear_light.in_linear_light = true;
    try_method(self, in_linear_light);
    in_linear_light.filter = RBIR_FILTER_LANCZOS;
    try_method(self, in_linear_light);
    try_halvings(self, plain);
    try_other_scales(self, plain);
    if (self->is_turned)
        try_mirrored_ties(self, plain);
    try_fitted_scale(self);
    try_clipping(self);
    if (self->fit.misfit > RBIR_EXACT_FIT && resize_sample(self, &self->best))
        self->fit = rbir_correct(&self->prediction, &self->sample, RBIR_FINAL_ROUNDS);
}

/* What such an encoder drops has misled the choice, which is then made anew. */
static void try_optimized(trials *self) {
    trials other = *self;
    rbir_resize_method method = plain_method(self);

    other.uncorrected.is_optimized = true;
    other.fit.misfit = INFINITY;
    try_method(&other, self->best);
    method.filter = RBIR_FILTER_LANCZOS;
    try_method(&other, method);
    if (!rbir_is_optimized(self->fit, other.fit))
        return;
    *self = other;
    try_all(self);
}

float rbir_imitate_resizing(rbir_overlay *overlay, rbir_raster *target,
                            rbir_resize_method *method) {
    trials self = {.overlay = overlay,
                   .source = rbir_other_frame(overlay, overlay->copy)->raster,
                   .target = target,
                   .is_turned = overlay->larger.reading->orientation > 1 ||
                                overlay->smaller.reading->orientation > 1,
                   .uncorrected = overlay->prediction,
                   .sample = rbir_sample_blocks(&overlay->prediction),
                   .prediction = overlay->prediction,
                   .fit.misfit = INFINITY};

    self.best = plain_method(&self);
    try_all(&self);
    if (rbir_may_be_optimized(&self.prediction, self.fit))
        try_optimized(&self);
    overlay->prediction = self.prediction;
    *method = self.best;
    return self.sample.count >= RBIR_LEAST_SAMPLED_BLOCKS ? self.fit.misfit : INFINITY;
}
