/* Makes the sketches and prepared queries of scheme color. */
#include "scheme/color/sketch.h"

#include <string.h>

/* From each landmark to each bin. */
static const int32_t *landmarks[RBIR_COLOR_LANDMARKS];

static rbir_coarse_ground coarse_ground;

static const int32_t *distances_from(int bin) {
    return rbir_color_ground.distances + (size_t)bin * RBIR_COLOR_BINS;
}

/* The first landmark is the most central color, and each next one lies farthest from all before. */
static void choose_landmarks(void) {
    int64_t merit[RBIR_COLOR_BINS] = {0};

    for (int bin = 0; bin < RBIR_COLOR_BINS; bin++)
        for (int other = 0; other < RBIR_COLOR_BINS; other++)
            merit[bin] -= distances_from(bin)[other];
    for (int landmark = 0; landmark < RBIR_COLOR_LANDMARKS; landmark++) {
        int best = 0;

        for (int bin = 1; bin < RBIR_COLOR_BINS; bin++)
            best = merit[bin] > merit[best] ? bin : best;
        landmarks[landmark] = distances_from(best);
        for (int bin = 0; bin < RBIR_COLOR_BINS; bin++)
            if (landmark == 0 || landmarks[landmark][bin] < merit[bin])
                merit[bin] = landmarks[landmark][bin];
    }
}

__attribute__((constructor)) static void fill_tables(void) {
    rbir_coarsen_ground(&rbir_color_ground, &coarse_ground);
    choose_landmarks();
}

static int32_t ticks_to_landmark(const uint8_t *signature, int landmark) {
    int64_t cost = 0;

    for (int bin = 0; bin < RBIR_COLOR_BINS; bin++)
        cost += (int64_t)signature[bin] * landmarks[landmark][bin];
    return (int32_t)(cost * RBIR_COLOR_STEP_TICKS / RBIR_COLOR_TOTAL / coarse_ground.step);
}

static void color_sketch(const uint8_t *signature, uint8_t *sketch) {
    for (int landmark = 0; landmark < RBIR_COLOR_LANDMARKS; landmark++)
        sketch[landmark] =
            (uint8_t)(ticks_to_landmark(signature, landmark) / RBIR_COLOR_STEP_TICKS);
    memcpy(sketch + RBIR_COLOR_LANDMARKS, signature, RBIR_COLOR_BINS);
}

static void color_prepare(const uint8_t *query, void *memory) {
    rbir_color_query *prepared = memory;

    prepared->ground = &coarse_ground;
    memcpy(prepared->weights, query, RBIR_COLOR_BINS);
    for (int landmark = 0; landmark < RBIR_COLOR_LANDMARKS; landmark++)
        prepared->landmarks[landmark] = ticks_to_landmark(query, landmark);
    prepared->tick = (double)coarse_ground.step / RBIR_COLOR_STEP_TICKS / RBIR_GROUND_ONE;
}

static int color_filter(const void *prepared, const rbir_sketch_run *run, double limit,
                        rbir_candidate *candidates) {
    return RBIR_KERNEL(rbir_color_filter)(prepared, run, limit, candidates);
}

/* Some landmark has its share of the L1 distance, of which rounding may have made one step. */
static double color_bound_of_l1(const void *memory, int l1) {
    const rbir_color_query *prepared = memory;
    int steps = (l1 + RBIR_COLOR_LANDMARKS - 1) / RBIR_COLOR_LANDMARKS - 1;

    return steps > 0 ? steps * RBIR_COLOR_STEP_TICKS * prepared->tick : 0;
}

const rbir_sketcher rbir_color_sketcher = {
    .head_bytes = RBIR_COLOR_LANDMARKS,
    .tail_bytes = RBIR_COLOR_BINS,
    .sketch = color_sketch,
    .prepared_bytes = sizeof(rbir_color_query),
    .prepare = color_prepare,
    .filter = color_filter,
    .bound_of_l1 = color_bound_of_l1,
};
