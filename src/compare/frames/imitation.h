/* Finds the way of shrinking, and the correction, by which one frame best predicts another. */
#ifndef RBIR_COMPARE_IMITATION_H
#define RBIR_COMPARE_IMITATION_H

#include "compare/frames/overlay.h"

/* For the overlay's prediction, which gets its correction. Overwrites parts of the shrunk buffer.
 */
rbir_resize_method rbir_imitate_shrinking(rbir_overlay *overlay);

#endif
