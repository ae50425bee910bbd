/* Finds the way of resizing, and the correction, by which one frame best predicts another. */
#ifndef RBIR_COMPARE_IMITATION_H
#define RBIR_COMPARE_IMITATION_H

#include "compare/frames/overlay.h"

/*
 * For the overlay's prediction, which gets its correction. Overwrites parts of the target. Returns
 * as rbir_fit_correction does.
 */
float rbir_imitate_resizing(rbir_overlay *overlay, rbir_raster *target, rbir_resize_method *method);

#endif
