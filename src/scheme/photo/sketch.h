/*
 * The sketch of scheme photo: 64 numbers of four bits.
 *
 * The distance is a sum of |difference| over terms. Adding terms up in groups, each with either
 * sign, can only lose some of that sum, and loses little if they rise and fall together. A group's
 * sum is clamped to 15 steps and rounded to one. A step is the length of a theme's leaf, so the
 * groups of themes, which make two thirds of a distance, need no rounding.
 *
 * Two more numbers give back much of the loss. What clamping took off all groups is a group itself.
 * And the row's total rounding, which is all that the bound must allow for, is stored too.
 */
#ifndef RBIR_SCHEME_PHOTO_SKETCH_H
#define RBIR_SCHEME_PHOTO_SKETCH_H

#include "base/vector.h"
#include "scheme/photo/photo.h"
#include "scheme/sketch.h"

#define RBIR_SKETCH_GROUPS 62
/*
 * The first groups hold the colors, and are light. A centroid tells its rows' colors far better
 * than their themes, so at full weight a recolored copy would lie in a far cluster.
 */
#define RBIR_SKETCH_COLOR_GROUPS 18
#define RBIR_SKETCH_NUMBERS (RBIR_SKETCH_GROUPS + 2)
#define RBIR_SKETCH_STEP 38

/* A stored sketch that lies l1 from the point means a distance of at least (l1 - slack) x unit. */
typedef struct rbir_photo_query {
    uint8_t point[RBIR_SKETCH_NUMBERS];
    double slack;
} rbir_photo_query;

#define RBIR_SKETCH_UNIT ((double)RBIR_SKETCH_STEP / RBIR_PACKED_ONE / RBIR_PHOTO_SCALE)

static inline double rbir_photo_bound(const rbir_photo_query *prepared, int l1) {
    return l1 > prepared->slack ? (l1 - prepared->slack) * RBIR_SKETCH_UNIT : 0;
}

RBIR_DECLARE_KERNEL(int, rbir_photo_filter, const rbir_photo_query *prepared,
                    const rbir_sketch_run *run, double limit, rbir_candidate *candidates);

#endif
