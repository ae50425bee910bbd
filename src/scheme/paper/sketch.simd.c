/*
 * Filters sketches of scheme paper.
 *
 * Weight of the lighter side that finds no room in its own block moves at least as far as the two
 * closest colors lie apart. Rows that this does not exclude get the solver's bound.
 */
#include "scheme/paper/sketch.h"

#include <stdlib.h>

/* Fractions of a total are held with this many fractional bits. */
#define SHARE_BITS 16

static double bound_of_head(const rbir_paper_query *prepared, const uint8_t *head,
                            int32_t lighter) {
    uint8_t tenths[RBIR_PAPER_WIDTH];

    for (int bin = 0; bin < RBIR_PAPER_WIDTH; bin++)
        tenths[bin] = head[bin] & (bin < RBIR_PAPER_COLORS ? UINT8_MAX : 0);

    double steps =
        RBIR_THIS_PATH(rbir_transport_bound)(prepared->ground, prepared->tenths, tenths, INT32_MAX);
    return steps * prepared->ground->step / ((double)lighter * RBIR_GROUND_ONE);
}

int RBIR_THIS_PATH(rbir_paper_filter)(const rbir_paper_query *prepared, const rbir_sketch_run *run,
                                      double limit, rbir_candidate *candidates) {
    double share = limit > 0 ? limit * RBIR_GROUND_ONE / prepared->least_step : 0;
    int32_t most_moving = (int32_t)((share < 1 ? share : 1) * (1 << SHARE_BITS)) + 1;
    const rbir_paper_query query = *prepared;
    const rbir_sketch_run rows = *run;
    const uint8_t *head = run->heads;
    int count = 0;

    for (int row = 0; row < rows.count; row++, head += RBIR_PAPER_WIDTH) {
        int32_t eights = head[RBIR_PAPER_EIGHTS];
        int32_t ones = head[RBIR_PAPER_ONES];
        int32_t total = 8 * eights + ones;
        int32_t difference = 0;

        rbir_prefetch_upcoming(&rows, head);
        for (int bin = 0; bin < RBIR_PAPER_WIDTH; bin++)
            difference += abs(head[bin] - query.tenths[bin]);

        int32_t lighter = total < query.total ? total : query.total;
        int32_t twice_moving = difference - eights - ones - abs(total - query.total);
        if (twice_moving > most_moving * lighter >> (SHARE_BITS - 1))
            continue;

        double bound = twice_moving > 0 ? bound_of_head(prepared, head, lighter) : 0;
        if (bound <= limit)
            candidates[count++] = (rbir_candidate){rbir_float_below(bound), row};
    }
    return count;
}
