/*
 * Filters sketches of scheme color.
 *
 * By the triangle inequality, a row within the limit lies about as far from every landmark as the
 * query does. Rows that do so get the solver's bound.
 */
#include "scheme/color/sketch.h"

#include <stdlib.h>
#include <string.h>

#define MAX_TICKS (256 * RBIR_COLOR_STEP_TICKS - 1)

typedef uint8_t head_vector __attribute__((vector_size(RBIR_COLOR_LANDMARKS)));
typedef uint64_t head_words __attribute__((vector_size(RBIR_COLOR_LANDMARKS)));

/* The limit in whole units, with room for rounding. No distance has more than MAX_TICKS of them. */
static int32_t units_above(double limit, double unit) {
    double units = limit > 0 ? limit / unit : 0;

    return units < MAX_TICKS ? (int32_t)units + 2 : MAX_TICKS;
}

/* Lists the rows whose heads allow a distance within the limit. */
static int filter_heads(const rbir_color_query *prepared, const rbir_sketch_run *run, double limit,
                        rbir_candidate *candidates) {
    int32_t reach = units_above(limit, prepared->tick);
    head_vector lowest;
    head_vector span;
    int count = 0;

    for (int i = 0; i < RBIR_COLOR_LANDMARKS; i++) {
        int32_t low = prepared->landmarks[i] - reach;
        int32_t high = prepared->landmarks[i] + reach;

        lowest[i] = (uint32_t)(low > 0 ? low : 0) / RBIR_COLOR_STEP_TICKS;
        span[i] = (uint32_t)(high < MAX_TICKS ? high : MAX_TICKS) / RBIR_COLOR_STEP_TICKS;
    }
    span -= lowest;

    const rbir_sketch_run rows = *run;
    for (int row = 0; row < rows.count; row++) {
        const uint8_t *at = rows.heads + (size_t)row * sizeof(head_vector);
        head_vector head;

        rbir_prefetch_upcoming(&rows, at);
        memcpy(&head, at, sizeof head);

        /* A byte below the lowest wraps around, to above the span. */
        head_words outside = (head_words)(head - lowest > span);
        candidates[count].row = row;
        count += (outside[0] | outside[1]) == 0;
    }
    return count;
}

static double bound_of_head(const rbir_color_query *prepared, const uint8_t *head) {
    int32_t widest = 0;

    for (int i = 0; i < RBIR_COLOR_LANDMARKS; i++) {
        int32_t middle = head[i] * RBIR_COLOR_STEP_TICKS + RBIR_COLOR_STEP_TICKS / 2;
        int32_t apart = abs(middle - prepared->landmarks[i]) - RBIR_COLOR_STEP_TICKS / 2 - 1;

        widest = apart > widest ? apart : widest;
    }
    return widest * prepared->tick;
}

int RBIR_THIS_PATH(rbir_color_filter)(const rbir_color_query *prepared, const rbir_sketch_run *run,
                                      double limit, rbir_candidate *candidates) {
    double unit = (double)prepared->ground->step / RBIR_COLOR_SCALE;
    int32_t enough = units_above(limit, unit);
    int survivors = filter_heads(prepared, run, limit, candidates);
    int count = 0;

    for (int i = 0; i < survivors; i++) {
        int32_t row = candidates[i].row;
        const uint8_t *tail = run->tails + (size_t)row * RBIR_COLOR_BINS;
        int32_t steps =
            RBIR_THIS_PATH(rbir_transport_bound)(prepared->ground, prepared->weights, tail, enough);

        if (steps > enough)
            continue;

        double by_head = bound_of_head(prepared, run->heads + (size_t)row * RBIR_COLOR_LANDMARKS);
        double bound = by_head > steps * unit ? by_head : steps * unit;
        candidates[count++] = (rbir_candidate){rbir_float_below(bound), row};
    }
    return count;
}
