/*
 * The closer the larger frame is shrunk to how the smaller was made, the less difference need be
 * tolerated. So the usual ways of shrinking are tried on a few tiles, and the best is taken.
 */
#include "compare/overlay.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "compare/legibility.h"
#include "compare/resampling.h"
#include "compare/resize.h"
#include "compare/tolerance.h"

enum { ALPHA = 3 };
enum { SHRUNK, FIRST_HALVED, SECOND_HALVED };

#define TRIAL_TILES 3
#define CLEARLY_BETTER 0.95F
#define ROWS_BETWEEN_POLLS 64

/* More than this is a crop, or a camera that has moved. */
#define MOST_SHIFT 0.2F

/* Beyond this, one frame is an enlargement of something smaller, or is blurred. */
#define MOST_SOFTENING 0.5F

/* Enlarging leaves coarse detail as it was, and blurring does not. */
#define MOST_COARSE_SOFTENING 0.25F

static bool goes_on(rbir_overlay *self) {
    if (self->status == RBIR_OK && self->should_stop && self->should_stop())
        self->status = RBIR_CANCELLED;
    return self->status == RBIR_OK;
}

static bool got_memory(rbir_overlay *self, bool got) {
    if (!got && self->status == RBIR_OK)
        self->status = RBIR_NO_MEMORY;
    return self->status == RBIR_OK;
}

static bool reserve(rbir_overlay *self, rbir_raster *buffer, int32_t width, int32_t height) {
    size_t bytes = (size_t)self->smaller.raster->kind * width * height;

    if (bytes > buffer->capacity) {
        free(buffer->planes);
        buffer->planes = malloc(bytes);
        buffer->capacity = buffer->planes ? bytes : 0;
    }
    buffer->kind = self->smaller.raster->kind;
    buffer->width = width;
    buffer->height = height;
    return got_memory(self, buffer->planes);
}

static bool resize(rbir_overlay *self, const rbir_resize_method *method, const rbir_raster *source,
                   rbir_raster *target) {
    rbir_resizer resizer;

    got_memory(self, rbir_open_resizer(&resizer, method, source, target));
    for (int plane = 0; plane < (int)target->kind; plane++) {
        resizer.in_linear_light &= plane != ALPHA;
        for (int32_t top = 0; top < target->height && goes_on(self); top += ROWS_BETWEEN_POLLS) {
            rbir_box rows = {0, top, target->width,
                             rbir_min(top + ROWS_BETWEEN_POLLS, target->height)};

            RBIR_KERNEL(rbir_resize)(&resizer, plane, rows);
        }
    }
    rbir_close_resizer(&resizer);
    return self->status == RBIR_OK;
}

typedef struct trials {
    rbir_overlay *overlay;
    rbir_pair pair;
    rbir_tile_sample sample;
    rbir_resize_method best;
    rbir_fit fit; /* of the best */
} trials;

/* A later method must be clearly better, lest noise choose it. */
static void try_method(trials *self, rbir_resize_method method) {
    rbir_overlay *overlay = self->overlay;
    rbir_resizer resizer;

    if (got_memory(overlay, rbir_open_resizer(&resizer, &method, overlay->larger.raster,
                                              &overlay->buffers[SHRUNK])) &&
        goes_on(overlay)) {
        for (int i = 0; i < self->sample.count; i++) {
            int32_t left = self->sample.left[i] - RBIR_CELL_SIDE,
                    top = self->sample.top[i] - RBIR_CELL_SIDE;
            rbir_box tile = {rbir_max(0, left), rbir_max(0, top),
                             rbir_min(left + RBIR_TILE_STRIDE, self->pair.width),
                             rbir_min(top + RBIR_TILE_STRIDE, self->pair.height)};

            for (int plane = 0; plane < RBIR_RASTER_RGB; plane++)
                RBIR_KERNEL(rbir_resize)(&resizer, plane, tile);
        }

        rbir_fit fit = rbir_fit_resampling(&self->pair, &self->sample, overlay->workspace);

        if (fit.error < CLEARLY_BETTER * self->fit.error) {
            self->best = method;
            self->fit = fit;
        }
    }
    rbir_close_resizer(&resizer);
}

/*
 * Some programs keep the scale exact and round the size, so the far edges gain or lose part of a
 * pixel. The picture may have been turned since, which makes any edge the far one.
 */
static void try_exact_scale(trials *self, rbir_filter filter, double step, double most_excess) {
    const rbir_raster *source = self->overlay->larger.raster;
    double excess[] = {source->width - step * self->pair.width,
                       source->height - step * self->pair.height};
    double farther = fmax(fabs(excess[0]), fabs(excess[1])) / step;

    bool is_turned = self->overlay->larger.reading->orientation > 1 ||
                     self->overlay->smaller.reading->orientation > 1;

    for (int corner = 0; corner < (is_turned ? 4 : 1) && farther > 0.05 && farther < most_excess;
         corner++) {
        bool from_right = corner & 1, from_bottom = corner & 2;

        if ((!from_right || fabs(excess[0]) > 0.01) && (!from_bottom || fabs(excess[1]) > 0.01))
            try_method(self, (rbir_resize_method){
                                 .filter = filter,
                                 .origin = {from_right * excess[0], from_bottom * excess[1]},
                                 .step = {step, step}});
    }
}

static rbir_resize_method choose_method(rbir_overlay *overlay) {
    const rbir_raster *source = overlay->larger.raster, *target = overlay->smaller.raster;
    trials self = {.overlay = overlay,
                   .pair = rbir_pair_of(&overlay->buffers[SHRUNK], target, 0, 1),
                   .best = rbir_stretching(RBIR_FILTER_CUBIC, source, target),
                   .fit.error = INFINITY};
    rbir_resize_method in_linear_light = self.best;
    double step = self.best.step[source->width < source->height];

    self.sample = rbir_sample_tiles(&self.pair);
    self.sample.count = rbir_min(self.sample.count, TRIAL_TILES);
    if (self.sample.count == 0)
        return self.best;
    for (rbir_filter filter = RBIR_FILTER_CUBIC; filter < RBIR_FILTERS; filter++)
        try_method(&self, rbir_stretching(filter, source, target));
    in_linear_light.in_linear_light = true;
    try_method(&self, in_linear_light);
    if (step > 1.2)
        try_exact_scale(&self, RBIR_FILTER_CUBIC, step, 0.51);
    if (step > 1.5)
        try_exact_scale(&self, RBIR_FILTER_AREA, round(step), 1);
    return self.best;
}

static bool agrees_everywhere(rbir_overlay *self, const rbir_pair *pair,
                              const rbir_resampling *resampling, const rbir_loss *loss) {
    rbir_cells cells = {NULL, rbir_cells_along(pair->width), rbir_cells_along(pair->height)};
    float most = rbir_most_luma_peak(loss);

    cells.all = malloc((size_t)cells.across * cells.down * sizeof *cells.all);

    bool agrees = got_memory(self, cells.all);

    for (int32_t top = 0; top < pair->height && agrees; top += RBIR_TILE_SIDE)
        for (int32_t left = 0; left < pair->width && agrees; left += RBIR_TILE_SIDE)
            agrees = goes_on(self) &&
                     RBIR_KERNEL(rbir_measure_differences)(pair, left, top, resampling,
                                                           self->workspace, cells.all) <= most;
    agrees = agrees && rbir_cells_agree(cells, *loss);
    free(cells.all);
    return agrees;
}

static bool differ_at_all(const rbir_raster *a, const rbir_raster *b, int first, int planes) {
    return memcmp(rbir_plane_of(a, first), rbir_plane_of(b, first),
                  (size_t)planes * a->width * a->height) != 0;
}

static rbir_fit fit_rasters(rbir_overlay *self, const rbir_raster *a, const rbir_raster *b,
                            int first, int step) {
    rbir_pair pair = rbir_pair_of(a, b, first, step);
    rbir_tile_sample sample = rbir_sample_tiles(&pair);

    return rbir_fit_resampling(&pair, &sample, self->workspace);
}

static bool rasters_agree(rbir_overlay *self, const rbir_raster *a, const rbir_raster *b,
                          const rbir_fit *fit, float print_kept) {
    rbir_pair pair = rbir_pair_of(a, b, 0, 1);
    rbir_loss loss = {.print_kept = print_kept};

    rbir_add_loss(&loss, self->larger.reading, (float)self->larger.reading->width / b->width);
    rbir_add_loss(&loss, self->smaller.reading, (float)self->smaller.reading->width / b->width);
    pair.rim = loss.is_resized && rbir_min(b->width, b->height) > 2 * RBIR_CELL_SIDE;
    if (fit->shift > MOST_SHIFT || !agrees_everywhere(self, &pair, &fit->resampling, &loss))
        return false;
    if (b->kind != RBIR_RASTER_RGBA || !differ_at_all(a, b, ALPHA, 1))
        return true;

    rbir_pair alpha = rbir_pair_of(a, b, ALPHA, 0);
    rbir_fit alpha_fit = fit_rasters(self, a, b, ALPHA, 0);

    alpha.rim = pair.rim;
    return alpha_fit.shift <= MOST_SHIFT && fabsf(alpha_fit.softening) <= MOST_SOFTENING &&
           agrees_everywhere(self, &alpha, &alpha_fit.resampling, &loss);
}

static bool halve(rbir_overlay *self, const rbir_raster *source, rbir_raster *target) {
    if (!reserve(self, target, (source->width + 1) / 2, (source->height + 1) / 2))
        return false;

    rbir_resize_method method = rbir_stretching(RBIR_FILTER_CUBIC, source, target);

    return resize(self, &method, source, target);
}

static bool agree_at_half_the_size(rbir_overlay *self) {
    rbir_raster *a = &self->buffers[FIRST_HALVED], *b = &self->buffers[SECOND_HALVED];

    if (!halve(self, self->shrunk, a) || !halve(self, self->smaller.raster, b))
        return false;

    rbir_fit fit = fit_rasters(self, a, b, 0, 1);

    return fabsf(fit.softening) <= MOST_COARSE_SOFTENING &&
           rasters_agree(self, a, b, &fit,
                         self->softening > 0
                             ? RBIR_KERNEL(rbir_print_kept)(self->larger.raster, a)
                             : RBIR_KERNEL(rbir_print_kept)(self->smaller.raster, b));
}

bool rbir_frames_are_same(rbir_overlay *self) {
    const rbir_raster *larger = self->larger.raster, *smaller = self->smaller.raster;
    bool is_resized = larger->width != smaller->width || larger->height != smaller->height;

    self->shrunk = is_resized ? &self->buffers[SHRUNK] : larger;
    self->softening = 0;
    self->is_one_blurred = false;
    if (!is_resized && !differ_at_all(larger, smaller, 0, smaller->kind))
        return true;
    if (!self->workspace) {
        self->workspace = aligned_alloc(_Alignof(rbir_tile_workspace), sizeof *self->workspace);
        if (!got_memory(self, self->workspace))
            return false;
        memset(self->workspace, 0, sizeof *self->workspace);
    }
    if (is_resized) {
        if (!reserve(self, &self->buffers[SHRUNK], smaller->width, smaller->height))
            return false;

        rbir_resize_method method = choose_method(self);

        if (!resize(self, &method, larger, &self->buffers[SHRUNK]))
            return false;
    }

    rbir_fit fit = fit_rasters(self, self->shrunk, smaller, 0, 1);

    self->softening = fit.softening;
    self->is_one_blurred = fabsf(fit.softening) > MOST_SOFTENING;
    if (self->is_one_blurred)
        return agree_at_half_the_size(self);
    return rasters_agree(self, self->shrunk, smaller, &fit,
                         is_resized ? RBIR_KERNEL(rbir_print_kept)(larger, self->shrunk) : 1);
}

void rbir_close_overlay(rbir_overlay *self) {
    for (int i = SHRUNK; i <= SECOND_HALVED; i++)
        free(self->buffers[i].planes);
    free(self->workspace);
}
