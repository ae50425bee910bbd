/* The sketch of scheme photo. */
#include "scheme/photo/sketch.h"

#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "scheme/photo/generated/sketch_tables.h"

#define STEP RBIR_SKETCH_STEP
#define MOST_STEPS 15
/* The places of the two numbers after the groups. */
#define EXCESS RBIR_SKETCH_GROUPS
#define ROUNDING (EXCESS + 1)

static int32_t clamp(int32_t sum) {
    return rbir_clamp(sum, 0, MOST_STEPS * STEP);
}

/*
 * Rounds to so many parts of a step, and returns by how much in all, in such parts of a term.
 * Two sums differ by as much as their clamped values and their excesses together do.
 */
static inline int32_t add_up(const uint8_t *signature, int32_t parts, uint8_t *numbers) {
    int32_t terms[RBIR_PHOTO_TERMS], sums[ROUNDING] = {0}, rounding = 0;

    rbir_photo_embed(signature, terms);
    /* A group's sum is that of its terms, each with its sign. Unrolled, it stays in a register. */
#pragma GCC unroll 288
    for (int term = 0; term < RBIR_PHOTO_TERMS; term++)
        sums[rbir_sketch_groups[term]] += rbir_sketch_signs[term] * terms[term];
    for (int group = 0; group < RBIR_SKETCH_GROUPS; group++) {
        sums[group] -= rbir_sketch_offsets[group];
        sums[EXCESS] += abs(sums[group] - clamp(sums[group]));
    }
    for (int i = 0; i < ROUNDING; i++) {
        int32_t exact = clamp(sums[i]) * parts, rounded = (exact + STEP / 2) / STEP;

        numbers[i] = (uint8_t)(rounded * RBIR_PACKED_ONE / parts);
        rounding += abs(exact - rounded * STEP);
    }
    return rounding;
}

static void lighten_colors(uint8_t *numbers) {
    for (int group = 0; group < RBIR_SKETCH_COLOR_GROUPS; group++)
        numbers[group] = rbir_lighten(numbers[group]);
}

/* At most 30 numbers are rounded, each by half a step at most, so the total fits. */
static void make_sketch(const uint8_t *signature, uint8_t *sketch) {
    sketch[ROUNDING] =
        (uint8_t)((add_up(signature, 1, sketch) + STEP - 1) / STEP * RBIR_PACKED_ONE);
    lighten_colors(sketch);
}

/* The point has the greatest rounding, so a row's own comes off its L1 distance. */
static void prepare(const uint8_t *query, void *memory) {
    rbir_photo_query *prepared = memory;
    int32_t rounding = add_up(query, RBIR_PACKED_ONE, prepared->point);

    prepared->point[ROUNDING] = MOST_STEPS * RBIR_PACKED_ONE;
    /* Half a unit more outweighs any error of floating point. */
    prepared->slack = prepared->point[ROUNDING] + (rounding + 0.5) / STEP;
}

static void locate(const void *prepared, uint8_t *point) {
    memcpy(point, ((const rbir_photo_query *)prepared)->point, RBIR_SKETCH_NUMBERS);
    lighten_colors(point);
}

static int filter(const void *prepared, const rbir_sketch_run *run, double limit,
                  rbir_candidate *candidates) {
    return RBIR_KERNEL(rbir_photo_filter)(prepared, run, limit, candidates);
}

/* Lightening has rounded each color of the point, by at most 1 at full weight. */
static double bound_of_l1(const void *prepared, int l1) {
    return rbir_photo_bound(prepared, l1 - RBIR_SKETCH_COLOR_GROUPS);
}

const rbir_sketcher rbir_photo_sketcher = {
    .head_bytes = RBIR_SKETCH_NUMBERS,
    .is_packed = true,
    .light = RBIR_SKETCH_COLOR_GROUPS,
    .sketch = make_sketch,
    .prepared_bytes = sizeof(rbir_photo_query),
    .prepare = prepare,
    .locate = locate,
    .filter = filter,
    .gives_floor = true,
    .bound_of_l1 = bound_of_l1,
};
