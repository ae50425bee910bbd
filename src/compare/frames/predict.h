/* Takes one frame of an overlay for a copy, and predicts it from the other. */
#ifndef RBIR_COMPARE_PREDICT_H
#define RBIR_COMPARE_PREDICT_H

#include "compare/frames/overlay.h"

/* Fills the raster of `shrunk`, and sets `copy` and what follows from it. Returns whether the
 * status is RBIR_OK. */
bool rbir_predict_copy(rbir_overlay *self);

/* After that: takes the larger frame for the copy instead. Returns whether it may well be. */
bool rbir_predict_enlargement(rbir_overlay *self);

/* For frames of one size: whether saving the other surely gives this one. It becomes the copy. */
bool rbir_is_saved_from_other(rbir_overlay *overlay, const rbir_frame *frame);

/* Takes this one of two frames of one size for the copy, with no correction. */
bool rbir_predict_saving(rbir_overlay *self, const rbir_frame *frame);

#endif
