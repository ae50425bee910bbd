/* Chooses the frames that stand for an animation, or the pages for a document. */
#ifndef RBIR_IMAGE_FRAME_SAMPLE_H
#define RBIR_IMAGE_FRAME_SAMPLE_H

#include "image/frames.h"

/*
 * Marks all of an image's frames if it has at most `most`, which is positive. Otherwise it marks
 * the first, the last, and those shown at even steps of time, up to half of `most` in all; and then
 * again and again the frame that differs most from those marked. It skips any that repeats one.
 */
rbir_status rbir_sample_frames(rbir_reading *reading, int32_t count, int32_t most, bool *is_chosen);

#endif
