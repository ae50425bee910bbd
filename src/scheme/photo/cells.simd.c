/*
 * The measures of a cell: sums of rectified 3 x 3 filters over it, at every level of the pyramid.
 *
 * A finer level has more rows to a cell and a smaller step, so that sums down a cell's columns
 * have one range at all levels, and fit in 16 bits.
 */
#include "scheme/photo/cells.h"

#include <string.h>

#include "feature/weights.h"

#define INLINE static inline __attribute__((always_inline))

/* Chroma gets only the first few, and most of those only at the coarsest level. */
typedef enum filter {
    CHANGE_ACROSS,
    CHANGE_DOWN,
    SLOPE_DOWN,
    DARK_SPOT,
    LIGHT_SPOT,
    UPRIGHT_EDGE,
    LEVEL_EDGE,
    SLANT,
    UPRIGHT_LINE,
    LEVEL_LINE,
    SLANTED_LINE,
    ANY_EDGE,
    FILTERS
} filter;

#define FINE_CHROMA_FILTERS (CHANGE_DOWN + 1)
#define COARSE_CHROMA_FILTERS (LIGHT_SPOT + 1)

/* The gradient of a faint edge, in steps. */
#define FAINT 24

/* A root is steepest at zero, where noise lies, so roots start this far up the curve. */
#define NOISE_ROOT 12

/* Luma, saturation, both chromas, height and distance from the middle. */
#define PLAIN_MEASURES 6

_Static_assert(RBIR_CELL_MEASURES == RBIR_PYRAMID_LEVELS * FILTERS + PLAIN_MEASURES +
                                         2 * (2 * FINE_CHROMA_FILTERS + COARSE_CHROMA_FILTERS),
               "every measure must be written");

typedef int16_t measure[RBIR_CELLS];

INLINE int16_t most(int16_t a, int16_t b) {
    return (int16_t)(a > b ? a : b);
}

INLINE int16_t least(int16_t a, int16_t b) {
    return (int16_t)(a < b ? a : b);
}

INLINE int16_t minus(int16_t a, int16_t b) {
    return (int16_t)(a - b);
}

INLINE int16_t excess(int16_t a, int16_t b) {
    return most(minus(a, b), 0);
}

INLINE int16_t size(int16_t a) {
    return most(a, (int16_t)-a);
}

INLINE int16_t smoothed(const int16_t *middle, ptrdiff_t step) {
    return (int16_t)(middle[-step] + 2 * middle[0] + middle[step]);
}

/* Half the second difference. */
INLINE int16_t bend(int16_t before, int16_t middle, int16_t after) {
    return (int16_t)((minus(middle, before) >> 1) + (minus(middle, after) >> 1));
}

INLINE void respond(const int16_t *at, ptrdiff_t stride, int16_t faint, int16_t to[FILTERS]) {
    int16_t left = smoothed(at - 1, stride), right = smoothed(at + 1, stride);
    int16_t top = smoothed(at - stride, 1), bottom = smoothed(at + stride, 1);
    int16_t dx = minus(right, left), dy = minus(bottom, top);
    int16_t xx = bend(left, smoothed(at, stride), right), yy = bend(top, smoothed(at, 1), bottom);
    int16_t xy = (int16_t)(at[-stride - 1] + at[stride + 1] - at[-stride + 1] - at[stride - 1]);
    int16_t weaker = least(size(dx), size(dy)), stronger = most(size(dx), size(dy));

    to[CHANGE_ACROSS] = size(dx);
    to[CHANGE_DOWN] = size(dy);
    to[SLOPE_DOWN] = dy;
    to[UPRIGHT_EDGE] = excess(size(dx), (int16_t)(4 * least(size(dy), INT16_MAX / 4)));
    to[LEVEL_EDGE] = excess(size(dy), (int16_t)(4 * least(size(dx), INT16_MAX / 4)));
    to[SLANT] = (int16_t)((int16_t)(dx ^ dy) < 0 ? -weaker : weaker);
    to[UPRIGHT_LINE] = size(xx);
    to[LEVEL_LINE] = size(yy);
    to[SLANTED_LINE] = size(xy);
    to[DARK_SPOT] = excess(0, most(xx, yy));
    to[LIGHT_SPOT] = most(0, least(xx, yy));
    to[ANY_EDGE] = (int16_t)(8 * least(stronger, faint));
}

/* Averages the columns of each cell, and writes a row of cells to each filter's measure. */
INLINE void fold(int16_t *sums, ptrdiff_t count, int level, int16_t *folded) {
    int16_t halves[2][FILTERS * RBIR_SIDE / 2];

    for (int round = 0; round < RBIR_PYRAMID_LEVELS - 1 - level; round++) {
        int16_t *half = halves[round % 2];

        count /= 2;
        for (ptrdiff_t i = 0; i < count; i++)
            /* NOLINTNEXTLINE(*UndefinedBinaryOperatorResult): the last round wrote 2 x count. */
            half[i] = (int16_t)(sums[2 * i] / 2 + sums[2 * i + 1] / 2);
        sums = half;
    }
    for (ptrdiff_t i = 0; i < count / RBIR_GRID; i++)
        memcpy(folded + i * (ptrdiff_t)RBIR_CELLS, sums + i * RBIR_GRID, RBIR_GRID * sizeof *sums);
}

/* Roots keep a few strong edges from outweighing all else. */
static void root_of_size(measure values) {
    for (int i = 0; i < RBIR_CELLS; i++)
        values[i] = (int16_t)(2 * size(values[i]) + NOISE_ROOT * NOISE_ROOT);
    RBIR_THIS_PATH(rbir_take_roots)((uint16_t *)values, RBIR_CELLS);
    for (int i = 0; i < RBIR_CELLS; i++)
        values[i] = minus(values[i], NOISE_ROOT);
}

/* Zero becomes 128. */
static void root_with_sign(measure values) {
    measure roots;

    memcpy(roots, values, sizeof roots);
    root_of_size(roots);
    for (int i = 0; i < RBIR_CELLS; i++)
        values[i] = (int16_t)(128 + (values[i] < 0 ? -(roots[i] >> 1) : roots[i] >> 1));
}

/* Writes one measure for each of the first filters, and returns the next measure. */
INLINE measure *filter_plane(const int16_t *plane, int level, int filters, measure *to) {
    const ptrdiff_t side = RBIR_SIDE >> level, rows = side / RBIR_GRID, stride = RBIR_STRIDE(side);

    for (ptrdiff_t band = 0; band < RBIR_GRID; band++) {
        int16_t sums[FILTERS * RBIR_SIDE];

        memset(sums, 0, filters * side * sizeof *sums);
        for (ptrdiff_t y = band * rows; y < (band + 1) * rows; y++)
            for (ptrdiff_t x = 0; x < side; x++) {
                int16_t responses[FILTERS];

                respond(plane + y * stride + x, stride, (int16_t)(FAINT * RBIR_STEP(level)),
                        responses);
#pragma GCC unroll 32
                for (int k = 0; k < filters; k++)
                    sums[k * side + x] = (int16_t)(sums[k * side + x] + responses[k]);
            }
        fold(sums, filters * side, level, to[0] + band * RBIR_GRID);
    }
    /* Mirroring flips the sign of SLANT, so only its size is kept. */
    for (int k = 0; k < filters; k++)
        (k == SLOPE_DOWN ? root_with_sign : root_of_size)(to[k]);
    return to + filters;
}

static void measure_plainly(const rbir_photo_pyramid *pyramid, measure to[PLAIN_MEASURES]) {
    const int level = RBIR_PYRAMID_LEVELS - 1;

    for (int y = 0; y < RBIR_GRID; y++)
        for (int x = 0; x < RBIR_GRID; x++) {
            ptrdiff_t at = y * RBIR_STRIDE(RBIR_GRID) + x;
            int cell = y * RBIR_GRID + x;
            int16_t red_green = pyramid->planes[RBIR_RED_GREEN][level][at];
            int16_t yellow_blue = pyramid->planes[RBIR_YELLOW_BLUE][level][at];

            to[0][cell] = (int16_t)(pyramid->planes[RBIR_LUMA][level][at] / RBIR_STEP(level));
            to[1][cell] = (int16_t)(size(red_green) + size(yellow_blue));
            to[2][cell] = (int16_t)(4 * red_green);
            to[3][cell] = (int16_t)(4 * yellow_blue);
            to[4][cell] = (int16_t)(16 * y);
            to[5][cell] = (int16_t)(16 * size((int16_t)(2 * x + 1 - RBIR_GRID)));
        }
    root_of_size(to[1]);
    root_with_sign(to[2]);
    root_with_sign(to[3]);
}

void RBIR_THIS_PATH(rbir_measure_cells)(const rbir_photo_pyramid *pyramid, rbir_cells *cells) {
    measure measures[RBIR_CELL_MEASURES];
    measure *next = measures;

    /* Spelled out, so that each level is compiled for its own size. */
    next = filter_plane(pyramid->planes[RBIR_LUMA][0], 0, FILTERS, next);
    next = filter_plane(pyramid->planes[RBIR_LUMA][1], 1, FILTERS, next);
    next = filter_plane(pyramid->planes[RBIR_LUMA][2], 2, FILTERS, next);
    next = filter_plane(pyramid->planes[RBIR_LUMA][3], 3, FILTERS, next);
    for (int chroma = RBIR_RED_GREEN; chroma <= RBIR_YELLOW_BLUE; chroma++) {
        next = filter_plane(pyramid->planes[chroma][1], 1, FINE_CHROMA_FILTERS, next);
        next = filter_plane(pyramid->planes[chroma][2], 2, FINE_CHROMA_FILTERS, next);
        next = filter_plane(pyramid->planes[chroma][3], 3, COARSE_CHROMA_FILTERS, next);
    }
    measure_plainly(pyramid, next);

    /* Transposed in pairs, which halves the scalar moves. */
    for (int first = 0; first < RBIR_CELL_MEASURES; first += 2) {
        int16_t pairs[RBIR_CELLS][2];

        for (int cell = 0; cell < RBIR_CELLS; cell++) {
            pairs[cell][0] = measures[first][cell];
            pairs[cell][1] = measures[first + 1][cell];
        }
#pragma GCC unroll 8
        for (int cell = 0; cell < RBIR_CELLS; cell++)
            memcpy(&cells->measures[cell][first], pairs[cell], sizeof pairs[cell]);
    }
}
