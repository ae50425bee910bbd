/*
 * Two tests must pass. That of misfits sees a small change wherever the making of one frame from
 * the other can be imitated. That of tolerances is blunter, and sees broad changes and colors too.
 */
#include "compare/frames/judge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "compare/difference/legibility.h"
#include "compare/misfit/outliers.h"
#include "compare/frames/predict.h"
#include "compare/difference/resampling.h"
#include "compare/difference/tolerance.h"

enum { ALPHA = 3 };

/* More than this is a crop, or a camera that has moved. */
#define MOST_SHIFT 0.2F

/* Beyond this, one frame is an enlargement of something smaller, or is blurred. */
#define MOST_SOFTENING 0.5F

/* No rounding leaves a greater misfit. */
#define MOST_ENLARGED_PEAK 100

/* Enlarging leaves coarse detail as it was, and blurring does not. */
#define MOST_COARSE_SOFTENING 0.18F

static bool agrees_everywhere(rbir_overlay *self, const rbir_pair *pair,
                              const rbir_resampling *resampling, const rbir_loss *loss) {
    rbir_cells cells = {NULL, rbir_cells_along(pair->width), rbir_cells_along(pair->height)};
    float most = rbir_most_luma_peak(loss);

    cells.all = malloc((size_t)cells.across * cells.down * sizeof *cells.all);

    bool agrees = rbir_got_memory(self, cells.all);

    for (int32_t top = 0; top < pair->height && agrees; top += RBIR_TILE_SIDE)
        for (int32_t left = 0; left < pair->width && agrees; left += RBIR_TILE_SIDE)
            agrees = rbir_goes_on(self) &&
                     RBIR_KERNEL(rbir_measure_differences)(pair, left, top, resampling,
                                                           self->workspace, cells.all) <= most;
    agrees = agrees && rbir_cells_agree(cells, *loss);
    free(cells.all);
    return agrees;
}

/*
 * Print that differs from its ground in hue alone escapes the tests of luma, and codecs blur it. So
 * two pictures must agree on it pixel by pixel. Petals would pass for it, but for their ground.
 */
static bool agree_on_hue_print(rbir_overlay *self, const rbir_pair *pair,
                               const rbir_raster *first) {
    rbir_hue_survey survey = {0};

    for (int32_t top = 0; top + RBIR_PRINT_BLOCK_SIDE <= pair->height && rbir_goes_on(self);
         top += RBIR_PRINT_BLOCK_SIDE)
        RBIR_KERNEL(rbir_survey_hues)(pair, top, &survey);
    return !survey.has_print || !survey.differs || !RBIR_KERNEL(rbir_is_plain)(first);
}

static bool differ_at_all(const rbir_raster *a, const rbir_raster *b, int first, int planes) {
    return memcmp(rbir_plane_of(a, first), rbir_plane_of(b, first),
                  (size_t)planes * a->width * a->height) != 0;
}

static bool is_gray(const rbir_raster *raster) {
    return memcmp(rbir_plane_of(raster, 0), rbir_plane_of(raster, 1),
                  (size_t)2 * raster->width * raster->height) == 0;
}

static rbir_fit fit_rasters(rbir_overlay *self, const rbir_raster *a, const rbir_raster *b,
                            int first, int step) {
    rbir_pair pair = rbir_pair_of(a, b, first, step);
    rbir_tile_sample sample = rbir_sample_tiles(&pair);

    return rbir_fit_resampling(&pair, &sample, self->workspace);
}

static bool rasters_agree(rbir_overlay *self, const rbir_raster *a, const rbir_raster *b,
                          const rbir_fit *fit, rbir_loss loss) {
    rbir_pair pair = rbir_pair_of(a, b, 0, 1);

    rbir_add_loss(&loss, self->larger.reading, (float)self->larger.reading->width / b->width);
    rbir_add_loss(&loss, self->smaller.reading, (float)self->smaller.reading->width / b->width);
    loss.is_one_gray = is_gray(a) != is_gray(b);
    pair.rim = loss.is_resized && rbir_min(b->width, b->height) > 2 * RBIR_CELL_SIDE;
    if (fit->shift > MOST_SHIFT || !agrees_everywhere(self, &pair, &fit->resampling, &loss) ||
        !agree_on_hue_print(self, &pair, a))
        return false;
    if (b->kind != RBIR_RASTER_RGBA || !differ_at_all(a, b, ALPHA, 1))
        return true;

    rbir_pair alpha = rbir_pair_of(a, b, ALPHA, 0);
    rbir_fit alpha_fit = fit_rasters(self, a, b, ALPHA, 0);

    alpha.rim = pair.rim;
    loss.is_exact[0] = loss.is_exact[1] = false;
    return alpha_fit.shift <= MOST_SHIFT && fabsf(alpha_fit.softening) <= MOST_SOFTENING &&
           agrees_everywhere(self, &alpha, &alpha_fit.resampling, &loss);
}

static bool halve(rbir_overlay *self, const rbir_raster *source, rbir_raster *target) {
    if (!rbir_size_buffer(self, target, (source->width + 1) / 2, (source->height + 1) / 2))
        return false;

    rbir_resize_method method = rbir_stretching(RBIR_FILTER_CUBIC, source, target);

    return rbir_resize_whole(self, &method, source, target);
}

static bool agree_at_half_the_size(rbir_overlay *self) {
    rbir_raster *a = &self->buffers[RBIR_FIRST_HALVED], *b = &self->buffers[RBIR_SECOND_HALVED];

    if (!halve(self, self->shrunk, a) || !halve(self, self->smaller.raster, b))
        return false;

    rbir_fit fit = fit_rasters(self, a, b, 0, 1);
    float print_kept = self->softening > 0 ? RBIR_KERNEL(rbir_print_kept)(self->larger.raster, a)
                                           : RBIR_KERNEL(rbir_print_kept)(self->smaller.raster, b);

    return fabsf(fit.softening) <= MOST_COARSE_SOFTENING &&
           rasters_agree(self, a, b, &fit, (rbir_loss){.print_kept = print_kept});
}

static rbir_misfit_tally tally_of(rbir_overlay *self, rbir_channel channel) {
    rbir_prediction prediction = self->prediction;
    rbir_misfit_tally tally = {0};

    prediction.blocks = self->blocks[channel];
    if (channel == RBIR_Y && self->copy->reading == self->mapped && !self->map->peaks) {
        int32_t count = prediction.blocks.across * prediction.blocks.down;

        tally.all_peaks = self->map->peaks = calloc(count, sizeof *tally.all_peaks);
        self->map->count = rbir_got_memory(self, tally.all_peaks) ? count : 0;
    }
    for (int32_t row = 0; row < prediction.blocks.down && rbir_goes_on(self); row++)
        rbir_tally_misfits(&tally, &prediction, row);
    return tally;
}

/* A codec's chroma is too far off in the pixels, so it must be known by its coefficients. */
static rbir_misfit_verdict judge_chroma(rbir_overlay *self, rbir_misfit_verdict luma) {
    rbir_misfit_verdict both = {.fits = true};

    if (self->copy->reading->is_lossy
            ? !self->blocks[RBIR_CB].values || !self->blocks[RBIR_CR].values
            : !luma.is_close || rbir_other_frame(self, self->copy)->reading->is_lossy)
        return both;
    both.is_exact = true;
    for (rbir_channel channel = RBIR_CB; channel <= RBIR_CR; channel++) {
        rbir_misfit_tally tally = tally_of(self, channel);
        rbir_misfit_verdict verdict = rbir_judge_chroma_misfits(&tally, luma);

        both.fits &= verdict.fits;
        both.is_exact &= verdict.fits && verdict.is_exact;
        both.usual_peak += verdict.usual_peak / 2;
    }
    return both;
}

/* FFmpeg spreads the chroma of an odd side evenly, where JPEG has its last sample jut out. */
static bool spread_chroma(rbir_overlay *self) {
    const rbir_raster *shrunk = self->shrunk;
    rbir_raster *spread = &self->buffers[RBIR_SPREAD];
    rbir_resize_method method = rbir_stretching(RBIR_FILTER_CUBIC, shrunk, shrunk);
    int32_t sides[] = {shrunk->width, shrunk->height};

    for (int axis = 0; axis < 2; axis++)
        method.step[axis] =
            (double)sides[axis] / rbir_round_up(sides[axis], self->blocks[RBIR_CB].span[axis]);
    return self->prediction.is_resized && self->blocks[RBIR_CB].values &&
           method.step[0] * method.step[1] < 1 &&
           rbir_size_buffer(self, spread, sides[0], sides[1]) &&
           rbir_resize_whole(self, &method, shrunk, spread);
}

/* The wrong way misfits along every colored edge, which would hide a change. */
static rbir_misfit_verdict judge_chroma_both_ways(rbir_overlay *self, rbir_misfit_verdict luma) {
    rbir_misfit_verdict plain = judge_chroma(self, luma);

    if (plain.is_exact || !luma.is_close || !spread_chroma(self))
        return plain;
    self->prediction.predicted = &self->buffers[RBIR_SPREAD];

    rbir_misfit_verdict spread = judge_chroma(self, luma);

    self->prediction.predicted = self->shrunk;
    return spread.is_exact || (!spread.fits && spread.usual_peak < plain.usual_peak) ? spread
                                                                                     : plain;
}

bool rbir_is_exact_enlargement(rbir_overlay *self) {
    if (!self->is_enlargement && rbir_predict_enlargement(self)) {
        rbir_misfit_tally tally = tally_of(self, RBIR_Y);
        rbir_misfit_verdict verdict =
            rbir_judge_misfits(&tally, self->larger.reading, self->smaller.reading);

        self->is_enlargement = verdict.fits && verdict.is_exact;
    }
    return self->is_enlargement;
}

bool rbir_is_exact_export(rbir_overlay *self, const rbir_frame *frame) {
    if (!rbir_predict_saving(self, frame))
        return false;

    rbir_misfit_tally tally = tally_of(self, RBIR_Y);

    return rbir_judge_misfits(&tally, frame->reading, rbir_other_frame(self, frame)->reading)
        .is_exact;
}

static bool copy_agrees(rbir_overlay *self) {
    static const rbir_reading as_gif = {.format = "gif"};
    const rbir_prediction *prediction = &self->prediction;
    bool is_smaller = self->copy == &self->smaller;
    const rbir_raster *first = is_smaller ? prediction->predicted : prediction->actual;
    const rbir_raster *second = is_smaller ? prediction->actual : prediction->predicted;
    rbir_fit fit = fit_rasters(self, first, second, 0, 1);
    bool is_lost_to_palette = self->is_copy_paletted && !rbir_is_lossy(self->copy->reading);

    self->softening = fit.softening;
    self->is_one_blurred = fabsf(fit.softening) > MOST_SOFTENING;
    if (self->is_one_blurred)
        return agree_at_half_the_size(self);
    if (fit.shift > MOST_SHIFT)
        return false;

    const rbir_reading *other = rbir_other_frame(self, self->copy)->reading;
    rbir_misfit_tally tally = tally_of(self, RBIR_Y);
    rbir_misfit_verdict verdict =
        rbir_judge_misfits(&tally, is_lost_to_palette ? &as_gif : self->copy->reading, other);
    rbir_misfit_verdict chroma = verdict.fits ? judge_chroma_both_ways(self, verdict) : verdict;
    rbir_loss loss = {.is_exact = {verdict.is_exact},
                      .hidden_multiple = self->is_copy_paletted ? 1 : verdict.hidden_multiple,
                      .is_certain = verdict.is_certain,
                      .print_kept = 1};

    if (!chroma.fits) {
        /* Shrinking an enlargement leaves its rounding in the misfit. */
        if (tally.peaks[0] > MOST_ENLARGED_PEAK || !rbir_is_exact_enlargement(self))
            return false;
        chroma = judge_chroma(self, (rbir_misfit_verdict){.is_close = true});
        if (!chroma.fits)
            return false;
        loss.is_exact[0] = true;
    }
    loss.is_exact[1] = chroma.is_exact;
    self->is_exact = loss.is_exact[0];
    if (is_lost_to_palette)
        rbir_add_loss(&loss, &as_gif, 1);
    if (self->shrunk != self->larger.raster)
        loss.print_kept = RBIR_KERNEL(rbir_print_kept)(self->larger.raster, self->shrunk);
    return rasters_agree(self, first, second, &fit, loss);
}

bool rbir_frames_are_same(rbir_overlay *self) {
    const rbir_raster *larger = self->larger.raster, *smaller = self->smaller.raster;
    bool is_resized = larger->width != smaller->width || larger->height != smaller->height;

    self->shrunk = is_resized ? &self->buffers[RBIR_SHRUNK] : larger;
    self->softening = 0;
    self->is_enlargement = self->is_one_blurred = self->is_copy_paletted = self->is_palette_full =
        false;
    self->is_exact = !is_resized && !differ_at_all(larger, smaller, 0, smaller->kind);
    if (self->is_exact)
        return true;
    if (!self->workspace) {
        self->workspace = aligned_alloc(_Alignof(rbir_tile_workspace), sizeof *self->workspace);
        if (!rbir_got_memory(self, self->workspace))
            return false;
        memset(self->workspace, 0, sizeof *self->workspace);
    }
    return rbir_predict_copy(self) && copy_agrees(self);
}
