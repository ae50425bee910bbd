/* Lays one frame over another at the size of the smaller, and puts them to the tests. */
#ifndef RBIR_COMPARE_OVERLAY_H
#define RBIR_COMPARE_OVERLAY_H

#include "compare/difference.h"

/* A frame, and the reading whose header describes it. */
typedef struct rbir_frame {
    const rbir_reading *reading;
    const rbir_raster *raster;
} rbir_frame;

/* The caller zeroes it and sets the first part, which may change between frames. */
typedef struct rbir_overlay {
    rbir_frame larger, smaller; /* of one kind of raster */
    bool (*should_stop)(void);

    /* Once this is not RBIR_OK, no result counts. It is then RBIR_CANCELLED or RBIR_NO_MEMORY. */
    rbir_status status;
    /* The larger at the size of the smaller. */
    const rbir_raster *shrunk;
    bool is_one_blurred; /* so much that they were compared at half the size */
    float softening;     /* as in rbir_fit */

    rbir_raster buffers[3];
    rbir_tile_workspace *workspace;
} rbir_overlay;

bool rbir_frames_are_same(rbir_overlay *self);
void rbir_close_overlay(rbir_overlay *self);

#endif
