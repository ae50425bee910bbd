/* Two frames laid over each other at the size of the smaller, and the memory that this takes. */
#ifndef RBIR_COMPARE_OVERLAY_H
#define RBIR_COMPARE_OVERLAY_H

#include "compare/difference/difference.h"
#include "compare/misfit/misfit.h"
#include "compare/misfit/misfit_map.h"
#include "compare/pixels/resize.h"

/* A frame, and the reading whose header describes it. */
typedef struct rbir_frame {
    rbir_reading *reading;
    const rbir_raster *raster;
} rbir_frame;

enum {
    RBIR_SHRUNK,
    RBIR_UNPALETTED,
    RBIR_ENLARGED = RBIR_UNPALETTED, /* no two of these are needed at once */
    RBIR_SPREAD = RBIR_UNPALETTED,
    RBIR_FIRST_HALVED,
    RBIR_SECOND_HALVED,
    RBIR_OVERLAY_BUFFERS
};

/* The caller zeroes it and sets the first part, which may change between frames. */
typedef struct rbir_overlay {
    rbir_frame larger, smaller; /* of one kind of raster */
    bool (*should_stop)(void);
    const rbir_reading *mapped; /* if this is the copy, its misfits go into the map */
    rbir_misfit_map *map;

    /* Once this is not RBIR_OK, no result counts. It is then RBIR_CANCELLED or RBIR_NO_MEMORY. */
    rbir_status status;
    /* The larger at the size of the smaller. */
    const rbir_raster *shrunk;
    const rbir_frame *copy;            /* the one that is likely made from the other */
    rbir_blocks blocks[RBIR_CHANNELS]; /* the copy's */
    rbir_prediction prediction;        /* of the copy's luma */
    bool is_copy_paletted;             /* and the other is not */
    bool is_palette_full;              /* as it is if colors were given up for it */
    bool is_exact;                     /* as in outliers.h */
    bool is_enlargement;               /* the larger has turned out an exact one */
    bool is_one_blurred;               /* so much that they were compared at half the size */
    float softening;                   /* as in rbir_fit */

    rbir_raster buffers[RBIR_OVERLAY_BUFFERS];
    rbir_tile_workspace *workspace;
} rbir_overlay;

static inline const rbir_frame *rbir_other_frame(const rbir_overlay *self,
                                                 const rbir_frame *frame) {
    return frame == &self->smaller ? &self->larger : &self->smaller;
}

/* These return whether the status is still RBIR_OK. */
bool rbir_goes_on(rbir_overlay *self);
bool rbir_got_memory(rbir_overlay *self, bool got);
bool rbir_size_buffer(rbir_overlay *self, rbir_raster *buffer, int32_t width, int32_t height);
bool rbir_resize_whole(rbir_overlay *self, const rbir_resize_method *method,
                       const rbir_raster *source, rbir_raster *target);

void rbir_close_overlay(rbir_overlay *self);

#endif
