/* Every frame of an animated GIF, WebP or PNG, and every page of a TIFF, in one pass. */
#ifndef RBIR_IMAGE_FRAMES_H
#define RBIR_IMAGE_FRAMES_H

#include "image/image.h"

/* The caller reads the first two fields. Any other image has one frame. */
typedef struct rbir_frames {
    int32_t count;
    int32_t milliseconds; /* how long the frame last read is shown; 0 for a page or a still */

    struct rbir_frame_reader *reader;
} rbir_frames;

/*
 * Does what rbir_read_header does, and counts the frames without decoding any. The reading must
 * outlast the frames. Close them whatever the status.
 */
rbir_status rbir_open_frames(rbir_reading *reading, rbir_frames *frames);

/*
 * Reads the next frame as a viewer shows it, over what earlier frames have left. The reading gets
 * its size, which may differ from page to page. Without a raster, it passes over a frame of
 * several. Call it at most `count` times, and not after a failure.
 */
rbir_status rbir_read_next_frame(rbir_frames *frames, rbir_raster *raster);

void rbir_close_frames(rbir_frames *frames);

#endif
