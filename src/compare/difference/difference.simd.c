/*
 * The filters run over a tile as over one long row: what wraps around lands in the margin. Sums are
 * kept by column, so every vector path adds in the same order.
 */
#include "compare/difference/difference.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"

enum { STRIDE = RBIR_TILE_STRIDE, MARGIN = RBIR_CELL_SIDE, HALF_STRIDE = STRIDE / 2 };

/* Planes of the workspace. A gap is the second picture less the first. */
enum { GAP, MEAN, SMOOTH_GAP, SMOOTH_MEAN, CURVATURE, ROUGHNESS, CLIPPED, SCRATCH, CHROMA };

/* Quarters of the plane CHROMA, which are at half the resolution. */
enum { BLUE_GAP, RED_GAP, BLUE_MEAN, RED_MEAN, CHROMA_PARTS };

#define NEAR_LIMIT 7 /* one less than a power of two */
#define SPILL_SHARE 0.7F
#define MOST_SPILL 20

typedef struct tile {
    const rbir_pair *pair;
    int32_t left, top;
    int32_t rows; /* a whole number of cells, without the margin */
    rbir_tile_workspace *workspace;
} tile;

static tile tile_at(const rbir_pair *pair, int32_t left, int32_t top,
                    rbir_tile_workspace *workspace) {
    int32_t rows = rbir_min(RBIR_TILE_SIDE, rbir_round_up(pair->height - top, RBIR_CELL_SIDE));

    return (tile){pair, left, top, rows, workspace};
}

static float *chroma_part(const tile *self, int part) {
    return self->workspace->planes[CHROMA] + part * (RBIR_TILE_SAMPLES / CHROMA_PARTS);
}

static int32_t mirrored(int32_t at, int32_t length) {
    return at < 0 ? rbir_min(-1 - at, length - 1) : rbir_max(0, rbir_min(at, 2 * length - 1 - at));
}

/* A row of the tile with its margin. Beyond its edges, the picture is mirrored. */
static inline void copy_row(const tile *self, const uint8_t *plane, int32_t row, uint8_t *copy) {
    int32_t width = self->pair->width, start = self->left - MARGIN;
    int32_t first = rbir_max(0, -start), end = rbir_min(STRIDE, width - start);
    const uint8_t *line =
        plane + (size_t)mirrored(self->top - MARGIN + row, self->pair->height) * width;

    if (end - first == STRIDE) {
        memcpy(copy, line + start, STRIDE);
        return;
    }
    memset(copy, line[width - 1], STRIDE);
    memcpy(copy + first, line + start + first, end - first);
    for (int32_t x = 0; x < first; x++)
        copy[x] = line[rbir_min(first - 1 - x, width - 1)];
    for (int32_t x = end; x < rbir_min(STRIDE, end + MARGIN); x++)
        copy[x] = line[rbir_max(0, width - 1 - (x - end))];
}

static inline uint8_t is_extreme(uint8_t level) {
    return (uint8_t)(level + 1) <= 1;
}

static inline uint8_t are_at_one_limit(uint8_t a, uint8_t b) {
    return ((a & b) >= UINT8_MAX - NEAR_LIMIT) | ((a | b) <= NEAR_LIMIT);
}

/*
 * Codecs blur chroma. Beside a colored edge that drives a channel past its limit, and cutting it
 * off there moves luma by about as much as chroma was moved.
 */
static inline float without_spill(float luma_gap, float blue_gap, float red_gap,
                                  float is_at_limit) {
    float chroma_gap = rbir_greater(fabsf(blue_gap - luma_gap), fabsf(red_gap - luma_gap));
    float spill = is_at_limit * rbir_lesser(MOST_SPILL, SPILL_SHARE * chroma_gap);

    return luma_gap - rbir_greater(-spill, rbir_lesser(luma_gap, spill));
}

static void load_row(const tile *self, int32_t row, float (*restrict chroma)[STRIDE]) {
    uint8_t a[3][STRIDE], b[3][STRIDE];
    float *restrict gap = self->workspace->planes[GAP] + row * STRIDE;
    float *restrict mean = self->workspace->planes[MEAN] + row * STRIDE;
    float *restrict clipped = self->workspace->planes[CLIPPED] + row * STRIDE;

    for (int channel = 0; channel < 3; channel++) {
        copy_row(self, self->pair->planes[0][channel], row, a[channel]);
        copy_row(self, self->pair->planes[1][channel], row, b[channel]);
    }
    for (int x = 0; x < STRIDE; x++) {
        float red_gap = b[0][x] - a[0][x], blue_gap = b[2][x] - a[2][x];
        float red_sum = b[0][x] + a[0][x], blue_sum = b[2][x] + a[2][x];
        float luma_gap = rbir_luma(red_gap, b[1][x] - a[1][x], blue_gap);
        float luma_sum = rbir_luma(red_sum, b[1][x] + a[1][x], blue_sum);

        gap[x] =
            without_spill(luma_gap, blue_gap, red_gap,
                          are_at_one_limit(a[0][x], b[0][x]) | are_at_one_limit(a[1][x], b[1][x]) |
                              are_at_one_limit(a[2][x], b[2][x]));
        clipped[x] = is_extreme(a[0][x]) | is_extreme(a[1][x]) | is_extreme(a[2][x]) |
                     is_extreme(b[0][x]) | is_extreme(b[1][x]) | is_extreme(b[2][x]);
        mean[x] = luma_sum / 2;
        chroma[BLUE_GAP][x] += blue_gap - luma_gap;
        chroma[RED_GAP][x] += red_gap - luma_gap;
        chroma[BLUE_MEAN][x] += blue_sum - luma_sum;
        chroma[RED_MEAN][x] += red_sum - luma_sum;
    }
}

static void load(const tile *self) {
    /* To JPEG's Cb and Cr, from sums of four pixels. */
    static const float scales[] = {0.564F / 4, 0.713F / 4, 0.564F / 8, 0.713F / 8};

    for (int32_t row = 0; row < self->rows + 2 * MARGIN; row += 2) {
        float chroma[CHROMA_PARTS][STRIDE] = {0};

        load_row(self, row, chroma);
        load_row(self, row + 1, chroma);
        for (int part = 0; part < CHROMA_PARTS; part++) {
            float *restrict halved = chroma_part(self, part) + row / 2 * HALF_STRIDE;

            for (int x = 0; x < HALF_STRIDE; x++)
                halved[x] = scales[part] * (chroma[part][2 * x] + chroma[part][2 * x + 1]);
        }
    }
}

static inline float binomial(const float *at, int step) {
    return (at[-2 * step] + at[2 * step] + 4 * (at[-step] + at[step]) + 6 * at[0]) / 16;
}

/* Leaves out two rows at each end. The result may replace the source. */
static void smooth(const float *source, float *result, float *restrict scratch, int stride,
                   int rows) {
    for (int i = 2 * stride; i < (rows - 2) * stride; i++)
        scratch[i] = binomial(source + i, stride);
    for (int i = 2 * stride; i < (rows - 2) * stride; i++)
        result[i] = binomial(scratch + i, 1);
}

static inline float second_derivative(const float *at, int step) {
    return at[-step] + at[step] - 2 * at[0];
}

static inline float first_derivative(const float *at, int step) {
    return 0.7F * (at[step] - at[-step]) - 0.1F * (at[2 * step] - at[-2 * step]);
}

static inline float laplacian(const float *at) {
    return second_derivative(at, 1) + second_derivative(at, STRIDE);
}

static void prepare(const tile *self) {
    float(*planes)[RBIR_TILE_SAMPLES] = self->workspace->planes;
    int rows = self->rows + 2 * MARGIN;

    load(self);
    smooth(planes[GAP], planes[SMOOTH_GAP], planes[SCRATCH], STRIDE, rows);
    smooth(planes[MEAN], planes[SMOOTH_MEAN], planes[SCRATCH], STRIDE, rows);
    for (int i = (MARGIN - 1) * STRIDE; i < (rows - MARGIN + 1) * STRIDE; i++)
        planes[CURVATURE][i] = laplacian(planes[SMOOTH_MEAN] + i);
    for (int i = 0; i < rows * STRIDE; i++)
        planes[ROUGHNESS][i] = fabsf(planes[MEAN][i] - planes[SMOOTH_MEAN][i]);
    smooth(planes[ROUGHNESS], planes[ROUGHNESS], planes[SCRATCH], STRIDE, rows);
}

/* From -1 at the first edge to 1 at the last. */
static inline float place_along(int32_t pixel, int32_t pixels) {
    return (float)(2 * pixel + 1 - pixels) * (1 / (float)pixels);
}

static inline void terms_at(const tile *self, int x, int y, float *terms) {
    int at = (MARGIN + y) * STRIDE + MARGIN + x;
    const float *mean = self->workspace->planes[SMOOTH_MEAN] + at;

    terms[RBIR_TERM_SHIFT_X] = first_derivative(mean, 1);
    terms[RBIR_TERM_STRETCH_X] =
        terms[RBIR_TERM_SHIFT_X] * place_along(self->left + x, self->pair->width);
    terms[RBIR_TERM_SHIFT_Y] = first_derivative(mean, STRIDE);
    terms[RBIR_TERM_STRETCH_Y] =
        terms[RBIR_TERM_SHIFT_Y] * place_along(self->top + y, self->pair->height);
    terms[RBIR_TERM_BLUR_X] = second_derivative(mean, 1);
    terms[RBIR_TERM_BLUR_Y] = second_derivative(mean, STRIDE);
    terms[RBIR_TERM_CUTOFF] = laplacian(self->workspace->planes[CURVATURE] + at);
    terms[RBIR_TERM_CLIPPING] = self->workspace->planes[ROUGHNESS][at];
    terms[RBIR_TERMS] = self->workspace->planes[SMOOTH_GAP][at];
}

void RBIR_THIS_PATH(rbir_add_moments)(const rbir_pair *pair, int32_t left, int32_t top,
                                      rbir_tile_workspace *workspace, rbir_moments *moments) {
    tile self = tile_at(pair, left, top, workspace);
    int32_t width = rbir_min(RBIR_TILE_SIDE, pair->width - left);
    int32_t height = rbir_min(RBIR_TILE_SIDE, pair->height - top);
    float sums[RBIR_TERMS + 1][RBIR_TERMS + 1][RBIR_TILE_SIDE] = {0};

    prepare(&self);
    /* Smoothed rows are much like their neighbors. */
    for (int y = 0; y < height; y += 2, moments->count += width) {
        float row[RBIR_TERMS + 1][RBIR_TILE_SIDE];

        for (int x = 0; x < RBIR_TILE_SIDE; x++) {
            float terms[RBIR_TERMS + 1];

            terms_at(&self, x, y, terms);
            for (int i = 0; i <= RBIR_TERMS; i++)
                row[i][x] = terms[i];
        }
        for (int i = 0; i <= RBIR_TERMS; i++)
            for (int j = 0; j <= i; j++)
                for (int x = 0; x < RBIR_TILE_SIDE; x++)
                    sums[i][j][x] += row[i][x] * row[j][x];
    }
    for (int x = 0; x < width; x++)
        for (int i = 0; i <= RBIR_TERMS; i++)
            for (int j = 0; j <= i; j++)
                moments->sums[i][j] += sums[i][j][x];
}

/* Of one row of cells. */
typedef struct luma_columns {
    float peak[RBIR_TILE_SIDE], low[RBIR_TILE_SIDE], high[RBIR_TILE_SIDE], sum[RBIR_TILE_SIDE];
    float clipped[RBIR_TILE_SIDE], grain[3][RBIR_TILE_SIDE];
} luma_columns;

static void add_luma_row(const tile *self, int y, rbir_resampling resampling,
                         luma_columns *restrict columns) {
    float(*planes)[RBIR_TILE_SAMPLES] = self->workspace->planes;

    for (int x = 0; x < RBIR_TILE_SIDE; x++) {
        int at = (MARGIN + y) * STRIDE + MARGIN + x;
        float terms[RBIR_TERMS + 1];

        terms_at(self, x, y, terms);

        float residual = terms[RBIR_TERMS], mean = planes[SMOOTH_MEAN][at];
        float fine_mean = planes[MEAN][at] - mean, fine_gap = (planes[GAP][at] - residual) / 2;
        float first = fine_mean - fine_gap, second = fine_mean + fine_gap;

        for (int i = 0; i < RBIR_TERMS; i++)
            residual -= resampling.weights[i] * terms[i];
        columns->peak[x] = rbir_greater(columns->peak[x], fabsf(residual));
        columns->low[x] = rbir_lesser(columns->low[x], mean);
        columns->high[x] = rbir_greater(columns->high[x], mean);
        columns->sum[x] += residual;
        columns->clipped[x] += planes[CLIPPED][at];
        columns->grain[0][x] += first * first;
        columns->grain[1][x] += second * second;
        columns->grain[2][x] += first * second;
    }
}

static inline float sum_of(const float *values, int count) {
    float sum = 0;

    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static inline float greatest_of(const float *values, int count) {
    float most = values[0];

    for (int i = 1; i < count; i++)
        most = rbir_greater(most, values[i]);
    return most;
}

static inline float least_of(const float *values, int count) {
    float least = values[0];

    for (int i = 1; i < count; i++)
        least = rbir_lesser(least, values[i]);
    return least;
}

static void measure_luma(const tile *self, int top, const rbir_resampling *resampling,
                         rbir_cell *cells, int count) {
    enum { SIDE = RBIR_CELL_SIDE, AREA = SIDE * SIDE };
    luma_columns columns = {0};
    const rbir_pair *pair = self->pair;
    int32_t bottom = rbir_min(top + SIDE, pair->height - pair->rim - self->top);

    for (int x = 0; x < RBIR_TILE_SIDE; x++)
        columns.low[x] = UINT8_MAX;
    for (int y = rbir_max(top, pair->rim - self->top); y < bottom; y++)
        add_luma_row(self, y, *resampling, &columns);
    for (int x = 0; x < pair->rim - self->left; x++)
        columns.peak[x] = columns.sum[x] = 0;
    for (int x = rbir_max(0, pair->width - pair->rim - self->left); x < count * SIDE; x++)
        columns.peak[x] = columns.sum[x] = 0;
    for (int i = 0, x = 0; i < count; i++, x += SIDE) {
        cells[i].peak[0] = greatest_of(columns.peak + x, SIDE);
        cells[i].contrast[0] =
            rbir_greater(0, greatest_of(columns.high + x, SIDE) - least_of(columns.low + x, SIDE));
        cells[i].offset[0] = sum_of(columns.sum + x, SIDE) / AREA;
        cells[i].clipped = sum_of(columns.clipped + x, SIDE);
        cells[i].grain[0] = sum_of(columns.grain[0] + x, SIDE) / AREA;
        cells[i].grain[1] = sum_of(columns.grain[1] + x, SIDE) / AREA;
        cells[i].shared_grain = sum_of(columns.grain[2] + x, SIDE) / AREA;
    }
}

static void measure_chroma(const tile *self, int top, rbir_cell *cells, int count) {
    enum { SIDE = RBIR_CELL_SIDE / 2, AREA = SIDE * SIDE, S = HALF_STRIDE };
    int start = (MARGIN + top) / 2 * HALF_STRIDE + MARGIN / 2;

    for (int channel = 0; channel < 2; channel++) {
        const float *gap = chroma_part(self, BLUE_GAP + channel) + start;
        const float *mean = chroma_part(self, BLUE_MEAN + channel) + start;
        float peak[S], low[S], high[S], sum[S];

        for (int x = 0; x < S; x++) {
            const float *g = gap + x, *m = mean + x;

            peak[x] = rbir_greater(rbir_greater(fabsf(g[0]), fabsf(g[S])),
                                   rbir_greater(fabsf(g[2 * S]), fabsf(g[3 * S])));
            low[x] = rbir_lesser(rbir_lesser(m[0], m[S]), rbir_lesser(m[2 * S], m[3 * S]));
            high[x] = rbir_greater(rbir_greater(m[0], m[S]), rbir_greater(m[2 * S], m[3 * S]));
            sum[x] = g[0] + g[S] + g[2 * S] + g[3 * S];
        }
        for (int i = 0, x = 0; i < count; i++, x += SIDE) {
            float range = greatest_of(high + x, SIDE) - least_of(low + x, SIDE);

            cells[i].peak[1] =
                rbir_greater(channel ? cells[i].peak[1] : 0, greatest_of(peak + x, SIDE));
            cells[i].contrast[1] = rbir_greater(channel ? cells[i].contrast[1] : 0, range);
            cells[i].offset[1 + channel] = sum_of(sum + x, SIDE) / AREA;
        }
    }
}

float RBIR_THIS_PATH(rbir_measure_differences)(const rbir_pair *pair, int32_t left, int32_t top,
                                               const rbir_resampling *resampling,
                                               rbir_tile_workspace *workspace, rbir_cell *cells) {
    tile self = tile_at(pair, left, top, workspace);
    int32_t across = rbir_cells_along(pair->width);
    int count = rbir_cells_along(rbir_min(RBIR_TILE_SIDE, pair->width - left));
    float peak = 0;

    prepare(&self);
    for (int part = 0; part < CHROMA_PARTS; part++)
        smooth(chroma_part(&self, part), chroma_part(&self, part), workspace->planes[SCRATCH],
               HALF_STRIDE, self.rows / 2 + MARGIN);
    for (int y = 0; y < self.rows; y += RBIR_CELL_SIDE) {
        rbir_cell *row =
            cells + (size_t)(top + y) / RBIR_CELL_SIDE * across + left / RBIR_CELL_SIDE;

        measure_luma(&self, y, resampling, row, count);
        measure_chroma(&self, y, row, count);
        for (int i = 0; i < count; i++)
            peak = rbir_greater(peak, row[i].peak[0]);
    }
    return peak;
}
