/* The weights of the resampler along one axis. */
#include "image/pipeline/shrink.h"

#define WEIGHT_BITS (RBIR_CANVAS_BITS / 2)
#define RECIPROCAL_BITS 48

/* One output's tent, in units that make every center a whole number. */
typedef struct tent {
    int64_t center;
    int64_t radius;
    int64_t half_cell;
} tent;

static int64_t tent_offset(tent shape, int32_t cell) {
    return (2 * (int64_t)cell + 1) * shape.half_cell - shape.center;
}

static int64_t tent_height(tent shape, int32_t cell) {
    return shape.radius - llabs(tent_offset(shape, cell));
}

/*
 * Rounds the running total rather than each weight, so that the weights sum to one exactly, and
 * counts it from the middle, so that they come out the same from either end.
 */
static int32_t rounded_share(int64_t running, int64_t total, int64_t reciprocal) {
    int64_t from_middle = 2 * running - total;
    int32_t share =
        (int32_t)((llabs(from_middle) * reciprocal + (INT64_C(1) << (RECIPROCAL_BITS - 1))) >>
                  RECIPROCAL_BITS);

    return from_middle < 0 ? -share : share;
}

/* The number of the grid's samples that lie before a cell. */
static int32_t samples_before(rbir_grid grid, int32_t cell) {
    int32_t cells = rbir_max(0, cell - grid.start);

    return rbir_min(grid.count, grid.step == 1 ? cells : (cells + grid.step - 1) / grid.step);
}

/* Weighs the cells first <= cell < end, and keeps the weights of those that the grid has. */
static void weigh_output(rbir_taps *taps, int32_t output, rbir_grid grid, tent shape, int32_t first,
                         int32_t end) {
    int64_t total = 0;

    for (int32_t cell = first; cell < end; cell++)
        total += tent_height(shape, cell);
    taps->first[output] = samples_before(grid, first);
    taps->end[output] = samples_before(grid, end);
    if (total == 0)
        return;

    int64_t reciprocal = (INT64_C(1) << (RECIPROCAL_BITS + WEIGHT_BITS - 1)) / total;
    int16_t *weight = taps->weights + (size_t)output * taps->span + (taps->first[output] & 1);
    int32_t sampled = grid.start + taps->first[output] * grid.step;
    int32_t sampled_end = grid.start + taps->end[output] * grid.step;
    int32_t before = -(1 << (WEIGHT_BITS - 1));
    int64_t running = 0;

    for (int32_t cell = first; sampled < sampled_end; cell++) {
        running += tent_height(shape, cell);

        int32_t after = rounded_share(running, total, reciprocal);

        if (cell == sampled) {
            *weight++ = (int16_t)(after - before);
            sampled += grid.step;
        }
        before = after;
    }
}

bool rbir_make_taps(rbir_taps *taps, rbir_grid grid, int32_t from, int32_t to, int32_t outputs) {
    int64_t half_output = (int64_t)(to - from) * grid.cells;
    tent shape = {.half_cell = (int64_t)grid.pixels * outputs};

    shape.radius = 2 * (half_output > shape.half_cell ? half_output : shape.half_cell);
    shape.center = 2 * (int64_t)from * grid.cells * outputs + half_output;

    /* Outputs are padded to whole strips, with weights of zero. */
    size_t padded = rbir_round_up(outputs, RBIR_STRIP);
    int64_t sample_distance = shape.half_cell * grid.step;
    int32_t widest = (int32_t)((shape.radius + sample_distance - 1) / sample_distance);

    taps->outputs = outputs;
    taps->copies = grid.pixels == grid.cells && grid.step == 1 && to - from == outputs &&
                   grid.start <= from && to <= grid.start + grid.count;
    taps->span = rbir_round_up(widest + 1, 2);
    taps->first = calloc(padded, 2 * sizeof(int32_t) + taps->span * sizeof(int16_t));
    if (!taps->first)
        return false;
    taps->end = taps->first + padded;
    taps->weights = (int16_t *)(taps->end + padded);

    /* Cells outside the range have no say, so a region gives what a cropped file would. */
    int32_t first = from * grid.cells / grid.pixels;
    int32_t end = first;
    int32_t last = (to * grid.cells - 1) / grid.pixels;

    for (int32_t output = 0; output < outputs; output++, shape.center += 2 * half_output) {
        while (tent_offset(shape, first) <= -shape.radius)
            first++;
        while (end <= last && tent_offset(shape, end) < shape.radius)
            end++;
        weigh_output(taps, output, grid, shape, first, end);
    }
    for (size_t output = outputs; output < padded; output++)
        taps->first[output] = taps->first[outputs - 1];
    return true;
}

void rbir_free_taps(rbir_taps *taps) {
    free(taps->first);
}
