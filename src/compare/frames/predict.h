/* Takes one frame of an overlay for a copy, and predicts it from the other. */
#ifndef RBIR_COMPARE_PREDICT_H
#define RBIR_COMPARE_PREDICT_H

#include "compare/frames/overlay.h"

/* Fills the raster of `shrunk`, and sets `copy` and what follows from it. Returns whether the
 * status is RBIR_OK. */
bool rbir_predict_copy(rbir_overlay *self);

/* After that: takes the larger frame for the copy instead. Returns whether it may well be. */
bool rbir_predict_enlargement(rbir_overlay *self);

#endif
