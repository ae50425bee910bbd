/* Where a region lies in its frame, in 32 bits. */
#ifndef RBIR_REGIONS_POSE_H
#define RBIR_REGIONS_POSE_H

#include <stdbool.h>
#include <stdint.h>

#include "regions/fixed.h"

/* The longer side of a frame is this many units long, and a unit is the same along both axes. */
#define RBIR_POSE_UNITS 1024
#define RBIR_POSE_SIZES 32
#define RBIR_SIZES_PER_OCTAVE 4
#define RBIR_POSE_ANGLES 64
#define RBIR_SIZE_STEP (RBIR_OCTAVE / RBIR_SIZES_PER_OCTAVE)
#define RBIR_ANGLE_STEP (RBIR_TURN / RBIR_POSE_ANGLES)

typedef struct rbir_region_pose {
    int x, y;     /* the unit that holds the center, from the frame's top left */
    int size;     /* the scale (sigma) is 2 ^ (size / RBIR_SIZES_PER_OCTAVE) units */
    int angle;    /* from the x axis toward the y axis */
    bool flipped; /* it was mirrored about that direction before it was described */
} rbir_region_pose;

static inline uint32_t rbir_pack_pose(rbir_region_pose pose) {
    return (uint32_t)pose.x | (uint32_t)pose.y << 10 | (uint32_t)pose.size << 20 |
           (uint32_t)pose.angle << 25 | (uint32_t)pose.flipped << 31;
}

static inline rbir_region_pose rbir_unpack_pose(uint32_t bits) {
    return (rbir_region_pose){bits & 1023, bits >> 10 & 1023, bits >> 20 & 31, bits >> 25 & 63,
                              bits >> 31};
}

#endif
