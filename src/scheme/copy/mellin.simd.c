/* The steps from a gray picture to the bits of its Fourier-Mellin descriptor. */
#include "scheme/copy/mellin.h"

#include "scheme/copy/mellin_tables.h"
#include "feature/pair_product.h"

/* Pixels to each side over which brightness, and then contrast, are averaged. */
#define BRIGHTNESS_REACH 3
#define CONTRAST_REACH 6
/* Contrast well under this many gray levels is mostly noise, and is not amplified. */
#define CONTRAST_FLOOR 6
#define CONTRAST_LIMIT 2047

/* The neighborhoods of whitening and of the final comparison. */
#define RING_REACH 3
#define SPOKE_REACH 9
#define WAVE_REACH 2

#define SPAN(reach) (2 * (reach) + 1)
#define WINDOW_BITS 14
#define WIDEST_BLOCK 16

static inline int32_t clamp(int32_t value, int32_t low, int32_t high) {
    value = value < low ? low : value;
    return value > high ? high : value;
}

/* Sums squares of the plane, which repeats its edges. The sums must fit 16 bits. */
static inline __attribute__((always_inline)) void sum_squares(rbir_mellin_workspace *work,
                                                              int reach) {
    uint16_t columns[RBIR_SIDE] = {0};
    uint16_t padded[RBIR_SIDE + 2 * CONTRAST_REACH];

    for (int y = -reach; y <= reach; y++)
        for (int x = 0; x < RBIR_SIDE; x++)
            columns[x] += work->plane[y < 0 ? 0 : y][x];
    for (int y = 0; y < RBIR_SIDE; y++) {
        const int16_t *entering = work->plane[clamp(y + reach + 1, 0, RBIR_SIDE - 1)];
        const int16_t *leaving = work->plane[clamp(y - reach, 0, RBIR_SIDE - 1)];

        memcpy(padded + reach, columns, sizeof columns);
        for (int x = 0; x < reach; x++) {
            padded[x] = columns[0];
            padded[reach + RBIR_SIDE + x] = columns[RBIR_SIDE - 1];
        }
        for (int x = 0; x < RBIR_SIDE; x++)
            columns[x] += entering[x] - leaving[x];
        for (int x = 0; x < RBIR_SIDE; x++) {
            uint16_t sum = 0;

#pragma GCC unroll 16
            for (int step = 0; step < SPAN(reach); step++)
                sum += padded[x + step];
            work->sums[y][x] = sum;
        }
    }
}

/* 2^24 / value to within 1%, for values from 2^8 to 2^17. A division would not vectorize. */
static inline int32_t reciprocal_of(int32_t value) {
    int32_t reduced[4];
    int32_t result;

    /* Down to 2^12 .. 2^13, where a line and one step of Newton's method come near enough. */
    value <<= 4;
#pragma GCC unroll 4
    for (int step = 3; step >= 0; step--) {
        reduced[step] = -(value >= 4096 << (1 << step));
        value -= (value - (value >> (1 << step))) & reduced[step];
    }
    result = 23130 - (value * 482 >> 8);
    result = result * (((1 << 27) - result * value) >> 12) >> 12;
#pragma GCC unroll 4
    for (int step = 3; step >= 0; step--)
        result -= (result - (result >> (1 << step))) & reduced[step];
    return result;
}

/* Leaves each pixel's difference from its surroundings, with 256 for the usual one nearby. */
void RBIR_THIS_PATH(rbir_mellin_prepare)(const rbir_picture *picture, rbir_mellin_workspace *work) {
    enum {
        NEAR = SPAN(BRIGHTNESS_REACH) * SPAN(BRIGHTNESS_REACH),
        WIDE = SPAN(CONTRAST_REACH) * SPAN(CONTRAST_REACH),
    };

    work->columns = 0;
    RBIR_THIS_PATH(rbir_find_content)(picture, &work->content);
    for (int y = 0; y < RBIR_SIDE; y++)
        for (int x = 0; x < RBIR_SIDE; x++)
            work->plane[y][x] = work->content.gray[y][x];
    sum_squares(work, BRIGHTNESS_REACH);
    for (int y = 0; y < RBIR_SIDE; y++)
        for (int x = 0; x < RBIR_SIDE; x++) {
            int16_t detail = (int16_t)(NEAR * work->plane[y][x] - work->sums[y][x]);

            work->contrast[y][x] = detail;
            work->plane[y][x] = (int16_t)(abs(detail) >> 5);
        }
    sum_squares(work, CONTRAST_REACH);
    for (int y = 0; y < RBIR_SIDE; y++)
        for (int x = 0; x < RBIR_SIDE; x++) {
            int32_t usual = work->sums[y][x] + CONTRAST_FLOOR * NEAR * WIDE / 32;
            int32_t gain = reciprocal_of(usual) * WIDE >> 6;

            work->contrast[y][x] = (int16_t)clamp(work->contrast[y][x] * gain / (1 << 15),
                                                  -CONTRAST_LIMIT, CONTRAST_LIMIT);
        }
}

/* A sloped roof with rounded eaves: the middle survives more crops than the rim. */
static void fill_window(const rbir_content *content, const rbir_window *window, int axis,
                        int16_t *weights) {
    const int32_t one = 1 << WINDOW_BITS;
    int side = content->end[axis] - content->first[axis];
    /* Both in 200ths of a pixel. */
    int center = 200 * content->first[axis] + 2 * window->center[axis] * side;
    int reach = window->size[axis] * side;

    for (int x = 0; x < RBIR_SIDE; x++) {
        int32_t out = clamp(abs(200 * x + 100 - center) * one / reach, 0, one);
        int32_t eaves = (int32_t)rbir_root(one * one - out * out);
        int32_t weight = eaves * (one - out * window->slope / 100) >> WINDOW_BITS;

        weights[x] = (int16_t)(x >= content->first[axis] && x < content->end[axis] ? weight : 0);
    }
}

/* Splits the windowed picture into its even and odd parts along x (bit 0) and y (bit 1). */
static void fold(rbir_mellin_workspace *work, const rbir_window *window) {
    int16_t across[RBIR_SIDE], down[RBIR_SIDE];

    fill_window(&work->content, window, 0, across);
    fill_window(&work->content, window, 1, down);
    for (int y = 0; y < RBIR_HALF_SIDE; y++) {
        int16_t rows[2][RBIR_SIDE];

        for (int half = 0; half < 2; half++) {
            int row = half == 0 ? RBIR_HALF_SIDE + y : RBIR_HALF_SIDE - 1 - y;

            for (int x = 0; x < RBIR_SIDE; x++)
                rows[half][x] = (int16_t)((work->contrast[row][x] *
                                               (int16_t)(across[x] * down[row] >> WINDOW_BITS) +
                                           (1 << (WINDOW_BITS - 1))) >>
                                          WINDOW_BITS);
        }
        for (int x = 0; x < RBIR_HALF_SIDE; x++) {
            int right = RBIR_HALF_SIDE + x, left = RBIR_HALF_SIDE - 1 - x;
            int even_below = rows[0][right] + rows[0][left];
            int odd_below = rows[0][right] - rows[0][left];
            int even_above = rows[1][right] + rows[1][left];
            int odd_above = rows[1][right] - rows[1][left];

            work->folded[0][y][x] = (int16_t)(even_below + even_above);
            work->folded[1][y][x] = (int16_t)(odd_below + odd_above);
            work->folded[2][y][x] = (int16_t)(even_below - even_above);
            work->folded[3][y][x] = (int16_t)(odd_below - odd_above);
        }
    }
}

/*
 * Fills the spectrum up to these counts of frequencies, both multiples of WIDEST_BLOCK. The second
 * product fits 32 bits because the mean contrast is far below its limit.
 */
static void find_spectrum(rbir_mellin_workspace *work, int columns, int rows) {
    for (int part = 0; part < 4; part++)
        rbir_transform_rows((const int16_t *)work->folded[part], RBIR_HALF_SIDE,
                            (const int16_t *)rbir_mellin.across[part & 1], RBIR_FREQUENCIES,
                            columns, 15, work->halfway[part]);
    for (int row = 0; row < rows; row += RBIR_PRODUCT_ROWS) {
        int32_t parts[4][RBIR_PRODUCT_ROWS][RBIR_FREQUENCIES];

        for (int part = 0; part < 4; part++)
            rbir_multiply((const int16_t *)rbir_mellin.down[part >> 1] +
                              (ptrdiff_t)row * RBIR_HALF_SIDE,
                          work->halfway[part], RBIR_PRODUCT_ROWS, RBIR_HALF_SIDE, RBIR_FREQUENCIES,
                          columns, (int32_t *)parts[part]);
        for (int y = 0; y < RBIR_PRODUCT_ROWS; y++)
            for (int x = 0; x < columns; x++) {
                int32_t even = parts[0][y][x] >> 9, odd = parts[3][y][x] >> 9;
                int32_t odd_x = parts[1][y][x] >> 9, odd_y = parts[2][y][x] >> 9;
                uint32_t rising = clamp(rbir_length_of(even - odd, odd_x + odd_y), 0, UINT16_MAX);
                uint32_t falling = clamp(rbir_length_of(even + odd, odd_x - odd_y), 0, UINT16_MAX);

                work->spectrum[row + y][x] = rising | falling << 16;
            }
    }
}

/* Views that share a window share its spectrum, which is made whole once it proves too small. */
static void update_spectrum(rbir_mellin_workspace *work, const rbir_window *window, int columns,
                            int rows) {
    if (work->columns > 0 && memcmp(window, &work->window, sizeof *window) == 0) {
        if (columns <= work->columns && rows <= work->rows)
            return;
        columns = rows = RBIR_FREQUENCIES;
    }
    fold(work, window);
    find_spectrum(work, columns, rows);
    work->window = *window;
    work->columns = columns;
    work->rows = rows;
}

/*
 * Per axis, frequency steps of the picture per step of the view, in 4096ths. Undoing the squeeze
 * to a square here makes a rotation of the image a rotation of the rings.
 */
static void find_scales(const rbir_content *content, const rbir_view *view, int32_t *scales) {
    int64_t pixels[2], lengths[2];

    for (int axis = 0; axis < 2; axis++) {
        pixels[axis] =
            (int64_t)(content->end[axis] - content->first[axis]) * view->window.size[axis];
        lengths[axis] = pixels[axis] * view->shape[axis];
    }
    for (int axis = 0; axis < 2; axis++) {
        int64_t ratio = (lengths[axis] << 16) / lengths[!axis];
        int64_t root = rbir_root((uint32_t)(ratio < 1 << 20 ? ratio : 1 << 20) << 8);

        scales[axis] = (int32_t)(root * 100 * RBIR_SIDE / pixels[axis]);
    }
}

static inline int32_t radius_along(int ring, int32_t scale) {
    return (int32_t)((int64_t)rbir_mellin.ring_radius[ring] * scale >> 12);
}

static int frequencies_needed(int32_t scale) {
    int needed = (radius_along(RBIR_RINGS - 1, scale) >> 8) + 2;

    return clamp((needed + WIDEST_BLOCK - 1) / WIDEST_BLOCK * WIDEST_BLOCK, 0, RBIR_FREQUENCIES);
}

static inline uint32_t blend(uint32_t a, uint32_t b, uint32_t share_of_b) {
    return (a * (256 - share_of_b) + b * share_of_b) >> 8;
}

/* Samples the spectrum on rings and spokes. Beyond the finest frequency it is taken to be 0. */
static void sample_rings(rbir_mellin_workspace *work, const int32_t *scales) {
    enum { QUARTER = RBIR_SPOKES / 2, LAST = (RBIR_FREQUENCIES - 1) * 256 - 1 };
    const uint32_t *cells = (const uint32_t *)work->spectrum;

    for (int ring = 0; ring < RBIR_RINGS; ring++) {
        int32_t radius_x = clamp(radius_along(ring, scales[0]), 0, 4 * LAST);
        int32_t radius_y = clamp(radius_along(ring, scales[1]), 0, 4 * LAST);
        int32_t rising[QUARTER], falling[QUARTER];

        for (int spoke = 0; spoke < QUARTER; spoke++) {
            int32_t x = radius_x * rbir_mellin.spoke[0][spoke] >> RBIR_DIRECTION_BITS;
            int32_t y = radius_y * rbir_mellin.spoke[1][spoke] >> RBIR_DIRECTION_BITS;
            int32_t inside = -((x <= LAST) & (y <= LAST));
            int32_t cell = ((y >> 8) * RBIR_FREQUENCIES + (x >> 8)) & inside;
            uint32_t a = cells[cell], b = cells[cell + 1];
            uint32_t c = cells[cell + RBIR_FREQUENCIES], d = cells[cell + RBIR_FREQUENCIES + 1];

            rising[spoke] =
                inside & (int32_t)blend(blend(a & 0xffff, b & 0xffff, x & 255),
                                        blend(c & 0xffff, d & 0xffff, x & 255), y & 255);
            falling[spoke] = inside & (int32_t)blend(blend(a >> 16, b >> 16, x & 255),
                                                     blend(c >> 16, d >> 16, x & 255), y & 255);
        }
        for (int spoke = 0; spoke < QUARTER; spoke++) {
            work->polar[ring][QUARTER + spoke] = rising[spoke];
            work->polar[ring][QUARTER - 1 - spoke] = falling[spoke];
        }
    }
}

/*
 * Divides the rings by their local mean. What is left, the speckle, is particular to the picture,
 * while the mean is common to all pictures of its kind and changes with blur and noise.
 */
static void whiten(rbir_mellin_workspace *work) {
    enum { NEAR = SPAN(RING_REACH) * SPAN(SPOKE_REACH) };

    for (int ring = 0; ring < RBIR_RINGS; ring++) {
        int32_t padded[RBIR_SPOKES + 2 * SPOKE_REACH] = {0};
        int32_t *columns = padded + SPOKE_REACH;

        for (int step = -RING_REACH; step <= RING_REACH; step++)
            for (int spoke = 0; spoke < RBIR_SPOKES; spoke++)
                columns[spoke] += work->polar[clamp(ring + step, 0, RBIR_RINGS - 1)][spoke];
        memcpy(padded, columns + RBIR_SPOKES - SPOKE_REACH, SPOKE_REACH * sizeof *padded);
        memcpy(columns + RBIR_SPOKES, columns, SPOKE_REACH * sizeof *padded);
        for (int spoke = 0; spoke < RBIR_SPOKES; spoke++) {
            int32_t own = work->polar[ring][spoke];
            int32_t sum = 0;
            int32_t excess;

#pragma GCC unroll 32
            for (int step = 0; step < SPAN(SPOKE_REACH); step++)
                sum += padded[spoke + step];
            excess = (NEAR * own - sum) / 128 * reciprocal_of(256 + (sum >> 7)) / (1 << 16);
            work->whitened[ring][spoke] = (int16_t)(own == 0 ? 0 : clamp(excess, -256, 1023));
        }
    }
}

void RBIR_THIS_PATH(rbir_mellin_waves)(rbir_mellin_workspace *work, const rbir_view *view,
                                       rbir_waves *waves) {
    enum { WIDTH = 2 * RBIR_ANGULAR_WAVES };
    int16_t halfway[RBIR_RINGS * WIDTH];
    int32_t parts[2][RBIR_RADIAL_WAVES][WIDTH];
    int32_t scales[2];

    find_scales(&work->content, view, scales);
    update_spectrum(work, &view->window, frequencies_needed(scales[0]),
                    frequencies_needed(scales[1]));
    sample_rings(work, scales);
    whiten(work);
    rbir_transform_rows((const int16_t *)work->whitened, RBIR_SPOKES,
                        (const int16_t *)rbir_mellin.angular, WIDTH, WIDTH, 14, halfway);
    rbir_multiply((const int16_t *)rbir_mellin.radial, halfway, (ptrdiff_t)2 * RBIR_RADIAL_WAVES,
                  RBIR_RINGS, WIDTH, WIDTH, (int32_t *)parts);
    for (int k = 0; k < RBIR_RADIAL_WAVES; k++)
        for (int m = 0; m < RBIR_ANGULAR_WAVES; m++) {
            int32_t a = parts[0][k][m] / 4, b = parts[0][k][RBIR_ANGULAR_WAVES + m] / 4;
            int32_t c = parts[1][k][m] / 4, d = parts[1][k][RBIR_ANGULAR_WAVES + m] / 4;

            waves->real[0][k][m] = a - d;
            waves->imaginary[0][k][m] = -b - c;
            waves->real[1][k][m] = a + d;
            waves->imaginary[1][k][m] = c - b;
        }
}

static void compare_with_neighbors(int32_t strengths[RBIR_RADIAL_WAVES][RBIR_ANGULAR_WAVES],
                                   uint8_t *bits) {
    memset(bits, 0, RBIR_MELLIN_BITS / 8);
    for (int k = 0; k < RBIR_RADIAL_WAVES; k++) {
        int32_t columns[RBIR_ANGULAR_WAVES] = {0};

        for (int step = -WAVE_REACH; step <= WAVE_REACH; step++)
            for (int m = 0; m < RBIR_ANGULAR_WAVES; m++)
                columns[m] += strengths[clamp(k + step, 0, RBIR_RADIAL_WAVES - 1)][m];
        for (int m = 0; m < RBIR_ANGULAR_WAVES; m++) {
            int32_t excess = SPAN(WAVE_REACH) * SPAN(WAVE_REACH) * strengths[k][m];
            int bit = m * RBIR_RADIAL_WAVES + k;

            for (int step = -WAVE_REACH; step <= WAVE_REACH; step++)
                excess -= columns[clamp(m + step, 0, RBIR_ANGULAR_WAVES - 1)];
            bits[bit / 8] |= (excess > 0) << (7 - bit % 8);
        }
    }
}

void RBIR_THIS_PATH(rbir_mellin_describe)(rbir_mellin_workspace *work, const rbir_view *view,
                                          uint8_t *bits) {
    int32_t strengths[RBIR_RADIAL_WAVES][RBIR_ANGULAR_WAVES];
    rbir_waves waves;

    RBIR_THIS_PATH(rbir_mellin_waves)(work, view, &waves);
    /* Mirroring swaps the two slants of a wave, so their magnitudes are pooled. */
    for (int k = 0; k < RBIR_RADIAL_WAVES; k++)
        for (int m = 0; m < RBIR_ANGULAR_WAVES; m++)
            strengths[k][m] =
                (int32_t)rbir_root(rbir_length_of(waves.real[0][k][m], waves.imaginary[0][k][m]) +
                                   rbir_length_of(waves.real[1][k][m], waves.imaginary[1][k][m]));
    compare_with_neighbors(strengths, bits);
}
