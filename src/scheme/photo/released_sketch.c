/* The sketch of scheme photo in indexes that were built in page format 2. */
#include "scheme/photo/released_sketch.h"

#include <stdlib.h>

#include "base/integers.h"

#define GROUPS RBIR_RELEASED_GROUPS

/* Also gives by how much each byte is rounded, in units of a term. */
static void add_up(const int32_t *terms, int part, uint8_t *bytes, int32_t *rounding) {
    int32_t sums[GROUPS] = {0};
    int32_t step = rbir_released_step;

    for (int term = 0; term < RBIR_PHOTO_TERMS; term++)
        sums[rbir_released_groups[term]] += rbir_released_signs[part][term] * terms[term];
    for (int group = 0; group < GROUPS; group++) {
        int32_t sum = sums[group] - rbir_released_offsets[part][group];

        /* Clamping never moves two sums apart. */
        sum = rbir_clamp(sum, 0, UINT8_MAX * step);
        bytes[group] = (sum + step / 2) / step;
        rounding[group] = abs(sum - bytes[group] * step);
    }
}

static void make_sketch(const uint8_t *signature, uint8_t *sketch) {
    int32_t terms[RBIR_PHOTO_TERMS], rounding[GROUPS];

    rbir_photo_embed(signature, terms);
    add_up(terms, 0, sketch, rounding);
    add_up(terms, 1, sketch + GROUPS, rounding);
}

/* The query's rounding is known; a row's is at most half a step in each byte. */
static void prepare(const uint8_t *query, void *memory) {
    rbir_released_query *prepared = memory;
    int32_t terms[RBIR_PHOTO_TERMS], of_head[GROUPS], of_tail[GROUPS];
    int32_t head_rounding = GROUPS * (rbir_released_step / 2), rounding = head_rounding;

    rbir_photo_embed(query, terms);
    add_up(terms, 0, prepared->head, of_head);
    add_up(terms, 1, prepared->tail, of_tail);
    for (int group = 0; group < GROUPS; group++) {
        head_rounding += of_head[group];
        rounding += of_head[group] > of_tail[group] ? of_head[group] : of_tail[group];
    }
    /* Half a unit more outweighs any error of floating point. */
    prepared->head_slack = (head_rounding + 0.5) / rbir_released_step;
    prepared->slack = (rounding + 0.5) / rbir_released_step;
    prepared->unit = (double)rbir_released_step / RBIR_PHOTO_SCALE;
}

static int filter(const void *prepared, const rbir_sketch_run *run, double limit,
                  rbir_candidate *candidates) {
    return RBIR_KERNEL(rbir_released_filter)(prepared, run, limit, candidates);
}

static double bound_of_l1(const void *memory, int l1) {
    const rbir_released_query *prepared = memory;

    return l1 > prepared->head_slack ? (l1 - prepared->head_slack) * prepared->unit : 0;
}

const rbir_sketcher rbir_released_photo_sketcher = {
    .head_bytes = GROUPS,
    .tail_bytes = GROUPS,
    .sketch = make_sketch,
    .prepared_bytes = sizeof(rbir_released_query),
    .prepare = prepare,
    .filter = filter,
    .bound_of_l1 = bound_of_l1,
};
