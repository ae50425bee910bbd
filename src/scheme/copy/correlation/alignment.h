/* Lays one picture over another, and judges how well they agree. */
#ifndef RBIR_SCHEME_COPY_CORRELATION_ALIGNMENT_H
#define RBIR_SCHEME_COPY_CORRELATION_ALIGNMENT_H

#include <stdbool.h>

#include "scheme/copy/correlation/layers.h"

/* The frame is the picture that shows less of the scene. The map leads from it to the other. */
typedef struct rbir_pose {
    int frame;
    rbir_map map;
    /* Ranks poses that were last refined at the same level. */
    float fit;
} rbir_pose;

typedef struct rbir_pair {
    rbir_pyramid pyramids[2];
    /* Each picture's detail at an even contrast, by level; made on first use. */
    rbir_layer textures[2][RBIR_LEVELS];
    bool has_texture[2][RBIR_LEVELS];

    /* Scratch. */
    rbir_layer warped, inside, layers[8];
} rbir_pair;

/* Given a pose without a shift, finds its best shift, and that of its half turn. */
RBIR_DECLARE_KERNEL(void, rbir_find_shifts, rbir_pair *pair, const rbir_pose *pose,
                    rbir_pose *shifted);

/* Measures the pose's fit at a level, and improves the pose in up to that many steps. */
RBIR_DECLARE_KERNEL(void, rbir_refine_pose, rbir_pair *pair, rbir_pose *pose, int level, int steps);

/* From 0 to 1, at the finest detail that both pictures have. */
RBIR_DECLARE_KERNEL(float, rbir_agreement, rbir_pair *pair, const rbir_pose *pose);

#endif
