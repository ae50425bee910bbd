/*
 * PDQ blurs the whole image twice with a box, and keeps one point of each cell. Both steps are
 * linear, so here each cell is a weighted sum of at most 7 x 7 points, and nothing is rounded.
 */
#include "scheme/pdq/transform.h"

#include <stdlib.h>
#include <string.h>

#define CELLS RBIR_PDQ_CELLS
#define FREQUENCIES RBIR_PDQ_FREQUENCIES

/* A box is half a cell wide, rounded up: 1 to 4 points, each of which divides its weight. */
#define WIDEST_BOX (RBIR_PDQ_GRID / (2 * CELLS))
#define BOX_WEIGHT 12
#define MOST_TAPS (2 * WIDEST_BOX - 1)
#define WHITE (255 * BOX_WEIGHT * BOX_WEIGHT * BOX_WEIGHT * BOX_WEIGHT)

#define LEAST_SIDE 5
#define STEPS_PER_QUALITY 90
#define BEST_QUALITY 100

/* Each of the two passes of the transform sums 64 products, and must end within 31 bits. */
#define FIRST_DIVISOR (RBIR_PDQ_COSINE_ONE / 4)
#define SECOND_DIVISOR ((int64_t)RBIR_PDQ_COSINE_ONE * 64)

typedef struct axis {
    int points;
    int taps;
    int32_t pixel_of_point[RBIR_PDQ_GRID]; /* in the raster */
    int first_point[CELLS];
    uint8_t weights[CELLS][MOST_TAPS];
} axis;

typedef struct span {
    int first, end;
} span;

/* An even box reaches further ahead than back. At the image's edges it is cut short. */
static span box_around(int point, int width, int points) {
    int first = point - (width - 1) / 2;

    return (span){first > 0 ? first : 0, first + width < points ? first + width : points};
}

static void plan_axis(axis *plan, int64_t image_pixels, int64_t raster_pixels, int points) {
    int width = (points + 2 * CELLS - 1) / (2 * CELLS);

    plan->points = points;
    plan->taps = 2 * width - 1;
    for (int point = 0; point < points; point++) {
        int64_t pixel = point * image_pixels / points;

        plan->pixel_of_point[point] =
            (int32_t)(raster_pixels == image_pixels
                          ? pixel
                          : (2 * pixel + 1) * raster_pixels / (2 * image_pixels));
    }
    memset(plan->weights, 0, sizeof plan->weights);
    for (int cell = 0; cell < CELLS; cell++) {
        span outer = box_around((2 * cell + 1) * points / (2 * CELLS), width, points);
        int first = box_around(outer.first, width, points).first;

        plan->first_point[cell] = first = first < points - plan->taps ? first : points - plan->taps;
        for (int middle = outer.first; middle < outer.end; middle++) {
            span inner = box_around(middle, width, points);

            for (int point = inner.first; point < inner.end; point++)
                plan->weights[cell][point - first] +=
                    BOX_WEIGHT / (outer.end - outer.first) * BOX_WEIGHT / (inner.end - inner.first);
        }
    }
}

static void shrink_row(const rbir_raster *gray, const axis *across, const axis *down, int row,
                       int32_t *cells) {
    uint16_t sums[RBIR_PDQ_GRID] = {0};

    for (int tap = 0; tap < down->taps; tap++) {
        const uint8_t *pixels =
            gray->planes + (size_t)down->pixel_of_point[down->first_point[row] + tap] * gray->width;
        uint16_t weight = down->weights[row][tap];

        if (across->points == gray->width)
            for (int point = 0; point < across->points; point++)
                sums[point] += weight * pixels[point];
        else
            for (int point = 0; point < across->points; point++)
                sums[point] += weight * pixels[across->pixel_of_point[point]];
    }
    memset(cells, 0, CELLS * sizeof *cells);
    for (int tap = 0; tap < across->taps; tap++)
        for (int cell = 0; cell < CELLS; cell++)
            cells[cell] += across->weights[cell][tap] * sums[across->first_point[cell] + tap];
}

/* Counts the steps between neighbors in whole percents of white, so that slight ones count nothing.
 */
static int quality_of(const int32_t *cells) {
    uint32_t steps = 0;

    for (int y = 0; y < CELLS; y++)
        for (int at = y * CELLS + 1; at < (y + 1) * CELLS; at++)
            steps += (uint32_t)abs(cells[at] - cells[at - 1]) * 100 / WHITE;
    for (int at = CELLS; at < CELLS * CELLS; at++)
        steps += (uint32_t)abs(cells[at] - cells[at - CELLS]) * 100 / WHITE;
    return steps < BEST_QUALITY * STEPS_PER_QUALITY ? (int)steps / STEPS_PER_QUALITY : BEST_QUALITY;
}

/* Transforms each row, and writes it as a column. Rounding toward zero keeps mirror images exact.
 */
static inline void transform_rows(const int32_t *rows, int count, const rbir_pdq_cosines *cosines,
                                  int64_t divisor, int32_t *columns) {
    for (int row = 0; row < count; row++) {
        int64_t sums[FREQUENCIES] = {0};

        for (int cell = 0; cell < CELLS; cell++)
#pragma GCC unroll 1
            for (int frequency = 0; frequency < FREQUENCIES; frequency++)
                sums[frequency] +=
                    (int64_t)rows[row * CELLS + cell] * cosines->of_cell[cell][frequency];
        for (int frequency = 0; frequency < FREQUENCIES; frequency++)
            columns[frequency * count + row] = (int32_t)(sums[frequency] / divisor);
    }
}

int RBIR_THIS_PATH(rbir_pdq_transform)(const rbir_raster *gray, const rbir_pdq_cosines *cosines,
                                       int32_t *terms) {
    int32_t width = gray->box.right - gray->box.left;
    int32_t height = gray->box.bottom - gray->box.top;
    bool is_large = width > RBIR_PDQ_GRID || height > RBIR_PDQ_GRID;
    int32_t cells[CELLS * CELLS], half_done[FREQUENCIES * CELLS];
    axis across, down;

    if (!is_large && (width < LEAST_SIDE || height < LEAST_SIDE)) {
        memset(terms, 0, sizeof *terms * FREQUENCIES * FREQUENCIES);
        return 0;
    }
    plan_axis(&across, width, gray->width, is_large ? RBIR_PDQ_GRID : width);
    plan_axis(&down, height, gray->height, is_large ? RBIR_PDQ_GRID : height);
    for (int row = 0; row < CELLS; row++)
        shrink_row(gray, &across, &down, row, cells + (ptrdiff_t)row * CELLS);
    transform_rows(cells, CELLS, cosines, FIRST_DIVISOR, half_done);
    transform_rows(half_done, FREQUENCIES, cosines, SECOND_DIVISOR, terms);
    return quality_of(cells);
}

/* The lower of the two middle terms, found bit by bit. */
static int32_t median_of(const int32_t *terms) {
    int64_t median = INT32_MIN;

    for (int64_t step = INT64_C(1) << 31; step > 0; step /= 2) {
        int32_t tried = (int32_t)(median + step);
        int below = 0;

        for (int i = 0; i < RBIR_PDQ_TERMS; i++)
            below += terms[i] < tried;
        if (below < RBIR_PDQ_TERMS / 2)
            median = tried;
    }
    return (int32_t)median;
}

void RBIR_THIS_PATH(rbir_pdq_take_bits)(const int32_t *terms, uint8_t *hash) {
    int32_t median = median_of(terms);

    for (int byte = 0; byte < RBIR_PDQ_TERMS / 8; byte++) {
        unsigned bits = 0;

        for (int bit = 0; bit < 8; bit++)
            bits |= (unsigned)(terms[8 * byte + bit] > median) << bit;
        hash[RBIR_PDQ_TERMS / 8 - 1 - byte] = (uint8_t)bits;
    }
}
