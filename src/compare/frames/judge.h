/* Puts the two frames of an overlay to the tests. */
#ifndef RBIR_COMPARE_JUDGE_H
#define RBIR_COMPARE_JUDGE_H

#include "compare/frames/overlay.h"

bool rbir_frames_are_same(rbir_overlay *self);

/* After that: whether enlarging the smaller frame and saving it gives the very luma of the larger.
 */
bool rbir_is_exact_enlargement(rbir_overlay *self);

/* Of frames of one size: whether saving the other gives this one's luma. It becomes the copy. */
bool rbir_is_exact_export(rbir_overlay *self, const rbir_frame *frame);

#endif
