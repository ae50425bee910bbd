/* The affine map that lays some regions of one frame on regions of another. */
#ifndef RBIR_REGIONS_AFFINE_H
#define RBIR_REGIONS_AFFINE_H

#include "regions/pose.h"

/* Points count this many steps to a unit of a pose. */
#define RBIR_POINT_STEPS 8
#define RBIR_AFFINE_ONE 65536

typedef struct rbir_frame_point {
    int32_t x, y;
} rbir_frame_point;

/* Two regions that are taken to show the same thing. */
typedef struct rbir_link {
    rbir_region_pose a, b;
    int distance;       /* between the signatures */
    uint64_t signature; /* a's, marked as lettering if either is */
} rbir_link;

typedef struct rbir_affine {
    rbir_frame_point from, to;
    int64_t xx, xy, yx, yy;
    int32_t growth; /* the logarithm of the mean factor on lengths */
    bool mirrors;
} rbir_affine;

static inline rbir_frame_point rbir_center_of(rbir_region_pose pose) {
    return (rbir_frame_point){pose.x * RBIR_POINT_STEPS + RBIR_POINT_STEPS / 2,
                              pose.y * RBIR_POINT_STEPS + RBIR_POINT_STEPS / 2};
}

static inline rbir_frame_point rbir_map_point(const rbir_affine *map, rbir_frame_point point) {
    int64_t x = point.x - map->from.x, y = point.y - map->from.y;

    return (rbir_frame_point){map->to.x + (int32_t)((map->xx * x + map->xy * y) / RBIR_AFFINE_ONE),
                              map->to.y + (int32_t)((map->yx * x + map->yy * y) / RBIR_AFFINE_ONE)};
}

/* How far a region of b is from where the map puts a region of a. */
static inline int32_t rbir_miss(const rbir_affine *map, rbir_region_pose a, rbir_region_pose b) {
    rbir_frame_point meant = rbir_map_point(map, rbir_center_of(a)), found = rbir_center_of(b);

    return rbir_length(meant.x - found.x, meant.y - found.y);
}

/* A region's scale, in the steps of points. */
static inline int32_t rbir_sigma_of(int size) {
    static const int32_t roots[RBIR_SIZES_PER_OCTAVE] = {256, 304, 362, 431};

    return (RBIR_POINT_STEPS * roots[size % RBIR_SIZES_PER_OCTAVE]
            << size / RBIR_SIZES_PER_OCTAVE) >>
           8;
}

/*
 * Least squares over one or more links, all mirroring or all not. Returns false if the best map
 * is not one that an edit of a picture makes.
 */
bool rbir_fit_affine(const rbir_link *links, int count, rbir_affine *map);

/* The map must come from rbir_fit_affine. */
rbir_affine rbir_invert_affine(const rbir_affine *map);

#endif
