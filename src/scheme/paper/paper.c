/* Scheme paper: its weights and distance. */
#include "scheme/paper/paper.h"

#include "emd/ground.h"
#include "scheme/paper/extract.h"

#define BLOCK_VALUES (1 << RBIR_PAPER_BLOCK_BITS)

_Static_assert(442 * RBIR_GROUND_ONE <= RBIR_MAX_GROUND(RBIR_PAPER_WIDTH),
               "the solver must hold the distance from black to white");

static _Alignas(64) int32_t distances[RBIR_PAPER_WIDTH * RBIR_PAPER_WIDTH];
const rbir_ground rbir_paper_ground = {RBIR_PAPER_WIDTH, distances};

/* The sum of i over the set bits i of a block, whose bit 1 is the highest. */
static uint8_t block_tenths[BLOCK_VALUES];

__attribute__((constructor(RBIR_GROUND_PRIORITY))) static void fill_tables(void) {
    rbir_point points[RBIR_PAPER_COLORS];

    for (int bin = 0; bin < RBIR_PAPER_COLORS; bin++)
        for (int axis = 0; axis < 3; axis++)
            points[bin].axes[axis] = rbir_paper_palette[bin][axis] * RBIR_GROUND_ONE;
    rbir_fill_ground(points, RBIR_PAPER_COLORS, RBIR_PAPER_WIDTH, distances);

    for (int block = 1; block < BLOCK_VALUES; block++)
        block_tenths[block] =
            block_tenths[block & (block - 1)] + RBIR_PAPER_BLOCK_BITS - __builtin_ctz(block);
}

int32_t rbir_paper_tenths(const uint8_t *signature, int32_t tenths[RBIR_PAPER_WIDTH]) {
    int32_t total = 0;

#pragma GCC unroll 25
    for (int bin = 0; bin < RBIR_PAPER_COLORS; bin++) {
        /* A block starts at an even bit, so it lies within two bytes. */
        int start = bin * RBIR_PAPER_BLOCK_BITS;
        unsigned pair = signature[start / 8] << 8 | signature[start / 8 + 1];

        tenths[bin] = block_tenths[(pair >> (6 - start % 8)) % BLOCK_VALUES];
        total += tenths[bin];
    }
    for (int bin = RBIR_PAPER_COLORS; bin < RBIR_PAPER_WIDTH; bin++)
        tenths[bin] = 0;
    return total;
}

static const char *paper_check(const uint8_t *signature) {
    int32_t tenths[RBIR_PAPER_WIDTH];

    return rbir_paper_tenths(signature, tenths) > 0 ? NULL
                                                    : "No bit is set, so there is no weight.";
}

static double paper_distance(const uint8_t *a, const uint8_t *b) {
    _Alignas(64) int32_t from[RBIR_PAPER_WIDTH];
    _Alignas(64) int32_t to[RBIR_PAPER_WIDTH];
    int32_t from_total = rbir_paper_tenths(a, from);
    int32_t to_total = rbir_paper_tenths(b, to);
    double moved = from_total < to_total ? from_total : to_total;

    return (double)rbir_transport(&rbir_paper_ground, from, to, NULL) / (moved * RBIR_GROUND_ONE);
}

static rbir_facet paper_facet(int index) {
    (void)index;
    return (rbir_facet){"color", 0, RBIR_PAPER_COLORS};
}

static void paper_weights(const uint8_t *signature, int32_t *weights) {
    int32_t tenths[RBIR_PAPER_WIDTH];

    rbir_paper_tenths(signature, tenths);
    for (int bin = 0; bin < RBIR_PAPER_COLORS; bin++)
        weights[bin] = 10 * tenths[bin];
}

static int32_t paper_ground(int from_bin, int to_bin) {
    return distances[from_bin * RBIR_PAPER_WIDTH + to_bin];
}

static int32_t paper_bin_color(int bin) {
    const uint8_t *color = rbir_paper_palette[bin];

    return color[0] << 16 | color[1] << 8 | color[2];
}

const rbir_scheme rbir_paper_scheme = {
    .number = RBIR_SCHEME_PAPER,
    .name = "paper",
    .bits = RBIR_PAPER_BITS,
    .bytes = RBIR_PAPER_BYTES,
    .check = paper_check,
    .workspace_bytes = RBIR_PAPER_WORKSPACE_BYTES,
    .extract = rbir_paper_extract,
    /* Only the smaller total moves, which breaks the triangle inequality. */
    .distance = paper_distance,
    .distance_nanoseconds = 400,
    .uses_solver = true,
    .sketcher = &rbir_paper_sketcher,
    .theta = 4.5,
    .facet_count = 1,
    .facet = paper_facet,
    .weights = paper_weights,
    .ground = paper_ground,
    .bin_color = paper_bin_color,
};
