/* Makes the sketches and prepared queries of scheme paper. */
#include "scheme/paper/sketch.h"

static rbir_coarse_ground coarse_ground;

__attribute__((constructor)) static void fill_tables(void) {
    rbir_coarsen_ground(&rbir_paper_ground, &coarse_ground);
}

static int32_t write_tenths(const uint8_t *signature, uint8_t *bytes) {
    int32_t tenths[RBIR_PAPER_WIDTH];
    int32_t total = rbir_paper_tenths(signature, tenths);

    for (int bin = 0; bin < RBIR_PAPER_WIDTH; bin++)
        bytes[bin] = (uint8_t)tenths[bin];
    return total;
}

static void paper_sketch(const uint8_t *signature, uint8_t *sketch) {
    int32_t total = write_tenths(signature, sketch);

    sketch[RBIR_PAPER_EIGHTS] = (uint8_t)(total / 8);
    sketch[RBIR_PAPER_ONES] = (uint8_t)(total % 8);
}

static void paper_prepare(const uint8_t *query, void *memory) {
    rbir_paper_query *prepared = memory;

    prepared->ground = &coarse_ground;
    prepared->total = write_tenths(query, prepared->tenths);
    prepared->least_step = INT32_MAX;
    for (int from = 0; from < RBIR_PAPER_COLORS; from++)
        for (int to = 0; to < from; to++) {
            int32_t step = rbir_paper_ground.distances[from * RBIR_PAPER_WIDTH + to];

            if (step < prepared->least_step)
                prepared->least_step = step;
        }
}

static int paper_filter(const void *prepared, const rbir_sketch_run *run, double limit,
                        rbir_candidate *candidates) {
    return RBIR_KERNEL(rbir_paper_filter)(prepared, run, limit, candidates);
}

/* There is no bound by L1: a row that outweighs the query in every block lies at 0. */
const rbir_sketcher rbir_paper_sketcher = {
    .head_bytes = RBIR_PAPER_WIDTH,
    .sketch = paper_sketch,
    .prepared_bytes = sizeof(rbir_paper_query),
    .prepare = paper_prepare,
    .filter = paper_filter,
};
