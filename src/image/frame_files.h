/* Chosen frames or pages, each as an image file of its own that every function can take. */
#ifndef RBIR_IMAGE_FRAME_FILES_H
#define RBIR_IMAGE_FRAME_FILES_H

#include "image/frames.h"

/* The caller reads the first part. */
typedef struct rbir_frame_files {
    rbir_frames frames;
    int32_t left;   /* chosen frames that are yet to be read */
    int32_t number; /* of the frame read last, from 1 */
    /* Its file, until the next is read: an uncompressed PNG, or a still image itself. */
    const uint8_t *bytes;
    size_t size;

    rbir_reading *reading;
    bool *is_chosen;
    rbir_raster raster;
    uint8_t *memory;
} rbir_frame_files;

/*
 * These choose one frame, or none if there is no such frame; and at most so many, as
 * image/frame_sample.h says. The reading must outlast the files. Close them whatever the status.
 */
rbir_status rbir_open_one_frame(rbir_reading *reading, int32_t number, rbir_frame_files *files);
rbir_status rbir_open_sampled_frames(rbir_reading *reading, int32_t most, rbir_frame_files *files);

/* Call it while some are left, and not after a failure. */
rbir_status rbir_read_frame_file(rbir_frame_files *files);

void rbir_close_frame_files(rbir_frame_files *files);

#endif
