/* Of frames of two sizes, the smaller is predicted first, as most copies are smaller. */
#include "compare/frames/predict.h"

#include <math.h>

#include "compare/misfit/correction.h"
#include "compare/frames/imitation.h"
#include "compare/misfit/palette.h"
#include "compare/difference/tolerance.h"

/* With less mean misfit than this, a frame was likely saved from the other, or surely. */
#define CLOSE_FIT 3
#define CERTAIN_FIT 0.25F

#define MOST_ENLARGEMENT 4

/* A drawing may just happen to have fewer colors. */
#define FULL_PALETTE 250

static rbir_prediction prediction_of(const rbir_frame *copy, const rbir_raster *predicted) {
    return (rbir_prediction){.actual = copy->raster,
                             .blocks = rbir_blocks_of(copy->reading, copy->raster),
                             .predicted = predicted,
                             .drops_detail = rbir_drops_detail(copy->reading)};
}

/* A fault past the last pixel only leaves the coefficients to be taken from the pixels. */
static bool begin(rbir_overlay *self, const rbir_frame *copy, const rbir_raster *predicted) {
    rbir_free_blocks(self->blocks);
    self->copy = copy;
    self->prediction = prediction_of(copy, predicted);
    for (rbir_channel channel = 0; channel < RBIR_CHANNELS; channel++) {
        self->blocks[channel] = self->prediction.blocks;
        self->blocks[channel].channel = channel;
    }

    rbir_status status = rbir_read_blocks(copy->reading, self->blocks);

    self->prediction.blocks = self->blocks[RBIR_Y];
    if (!rbir_is_image_fault(status))
        self->status = status;
    return self->status == RBIR_OK;
}

/* Gives up if the busy blocks' mean misfit is greater than that. */
static bool predict_by_resizing(rbir_overlay *self, const rbir_frame *copy, rbir_raster *buffer,
                                float most_misfit) {
    rbir_resize_method method;

    if (!rbir_size_buffer(self, buffer, copy->raster->width, copy->raster->height) ||
        !begin(self, copy, buffer))
        return false;
    self->prediction.is_resized = true;
    return rbir_imitate_resizing(self, buffer, &method) <= most_misfit &&
           rbir_resize_whole(self, &method, rbir_other_frame(self, copy)->raster, buffer);
}

static float step_of(const rbir_frame *frame) {
    rbir_loss loss = {0};

    rbir_add_loss(&loss, frame->reading, (float)frame->reading->width / frame->raster->width);
    return loss.step[0];
}

static bool has_palette(const rbir_frame *frame) {
    rbir_palette palette;

    return RBIR_KERNEL(rbir_find_palette)(frame->raster, &palette);
}

/* A GIF of a drawing differs from it in few places, and is no more its source for that. */
static float misfit_as_export(const rbir_frame *finer, const rbir_frame *coarser) {
    rbir_prediction prediction = prediction_of(finer, coarser->raster);

    if (!rbir_is_lossy(finer->reading) && rbir_is_format(coarser->reading, "gif"))
        return INFINITY;
    return rbir_fit_correction(&prediction);
}

/* The coarser is most likely the copy. But the finer may be its export, or have lost its colors. */
static bool predict_at_one_size(rbir_overlay *self) {
    const rbir_frame *finer =
        step_of(&self->larger) <= step_of(&self->smaller) ? &self->larger : &self->smaller;
    const rbir_frame *coarser = rbir_other_frame(self, finer);
    float as_export = misfit_as_export(finer, coarser);

    if (as_export > CERTAIN_FIT) {
        if (!begin(self, coarser, finer->raster))
            return false;

        float as_copy = rbir_fit_correction(&self->prediction);
        bool is_export = as_export < CLOSE_FIT && as_export <= as_copy;

        if (!is_export && (as_copy < CLOSE_FIT || !has_palette(finer) || has_palette(coarser)))
            return true;
    }
    if (!begin(self, finer, coarser->raster))
        return false;
    rbir_fit_correction(&self->prediction);
    return true;
}

static bool take_palette_error(rbir_overlay *self) {
    const rbir_raster *actual = self->prediction.actual, *predicted = self->prediction.predicted;
    rbir_raster *result = &self->buffers[RBIR_UNPALETTED];
    rbir_palette palette;

    if (rbir_names_steps(self->copy->reading) || !RBIR_KERNEL(rbir_find_palette)(actual, &palette))
        return true;
    if (!rbir_size_buffer(self, result, actual->width, actual->height))
        return false;
    memcpy(result->planes, actual->planes, (size_t)actual->kind * actual->width * actual->height);
    for (int32_t row = 0; row < actual->height && rbir_goes_on(self); row++)
        RBIR_KERNEL(rbir_take_palette_error)(&palette, actual, predicted, row, result);
    for (int32_t row = 0; row < actual->height && rbir_goes_on(self); row++)
        RBIR_KERNEL(rbir_return_palette_bias)(&palette, actual, row, result);
    self->prediction.actual = result;
    self->is_copy_paletted = !has_palette(rbir_other_frame(self, self->copy));
    self->is_palette_full = self->is_copy_paletted && (palette.count >= FULL_PALETTE ||
                                                       rbir_is_format(self->copy->reading, "gif"));
    return self->status == RBIR_OK;
}

bool rbir_predict_copy(rbir_overlay *self) {
    return (self->shrunk == self->larger.raster
                ? predict_at_one_size(self)
                : predict_by_resizing(self, &self->smaller, &self->buffers[RBIR_SHRUNK],
                                      INFINITY)) &&
           take_palette_error(self);
}

bool rbir_predict_enlargement(rbir_overlay *self) {
    return self->shrunk != self->larger.raster && self->prediction.actual == self->smaller.raster &&
           self->larger.raster->width <= MOST_ENLARGEMENT * self->smaller.raster->width &&
           predict_by_resizing(self, &self->larger, &self->buffers[RBIR_ENLARGED], CLOSE_FIT);
}

bool rbir_predict_saving(rbir_overlay *self, const rbir_frame *frame) {
    return begin(self, frame, rbir_other_frame(self, frame)->raster);
}

bool rbir_is_saved_from_other(rbir_overlay *self, const rbir_frame *frame) {
    return rbir_predict_saving(self, frame) &&
           rbir_fit_correction(&self->prediction) <= CERTAIN_FIT;
}
