/* Chooses the keypoints of a raster and gives them directions. */
#ifndef RBIR_REGIONS_POINTS_H
#define RBIR_REGIONS_POINTS_H

#include "regions/describe.h"
#include "regions/purpose.h"

#define RBIR_MAX_POINTS 1024

typedef struct rbir_points {
    rbir_scale_space space;
    int count;
    /* The most useful first. Filled up to a whole batch with copies. */
    rbir_oriented_point points[RBIR_MAX_POINTS];
} rbir_points;

size_t rbir_points_workspace_bytes(rbir_raster_size size);

/* The scale space lives in the workspace, which needs no alignment. */
void rbir_choose_points(const uint8_t *pixels, rbir_raster_size size, rbir_region_purpose purpose,
                        void *workspace, rbir_points *points);

#endif
