/*
 * The sketch of scheme photo in indexes that were built in page format 2.
 *
 * The distance is a sum of |difference| over terms. Adding terms up in groups, each with either
 * sign, can only lose some of that sum, and loses little if they rise and fall together. Each group
 * has two halves, a and b: the head holds a + b and the tail a - b. The head bounds the distance by
 * itself, and both together bound it as twice the groups would, since |a| + |b| is the greater of
 * |a + b| and |a - b|.
 */
#ifndef RBIR_SCHEME_PHOTO_RELEASED_SKETCH_H
#define RBIR_SCHEME_PHOTO_RELEASED_SKETCH_H

#include "base/vector.h"
#include "scheme/photo/photo.h"
#include "scheme/sketch.h"

#define RBIR_RELEASED_GROUPS 32

/* Index 0 is the head's and 1 the tail's. A byte is a sum less its offset, in steps, clamped. */
extern const uint8_t rbir_released_groups[RBIR_PHOTO_TERMS];
extern const int8_t rbir_released_signs[2][RBIR_PHOTO_TERMS];
extern const int32_t rbir_released_offsets[2][RBIR_RELEASED_GROUPS];
extern const int32_t rbir_released_step;

/* Sketches that lie l1 apart mean a distance of at least (l1 - slack) x unit. */
typedef struct rbir_released_query {
    uint8_t head[RBIR_RELEASED_GROUPS];
    uint8_t tail[RBIR_RELEASED_GROUPS];
    double head_slack, slack;
    double unit;
} rbir_released_query;

RBIR_DECLARE_KERNEL(int, rbir_released_filter, const rbir_released_query *prepared,
                    const rbir_sketch_run *run, double limit, rbir_candidate *candidates);

#endif
