/* Scheme color: its signatures, made from photo's or from named colors, and its distance. */
#include "scheme/color/color.h"

#include <stdlib.h>

#include "emd/ground.h"
#include "feature/weights.h"
#include "scheme/photo/photo.h"

/* The fixed-point value of 1 in rbir_photo_perceived. */
#define PERCEIVED_ONE 64

/* rbir_nearest_color cuts each channel's 256 levels into cells. */
#define CELLS 32
#define CELL_LEVELS 8

/* A query color stands for the colors that lie within this many levels of it in each channel. */
#define QUERY_REACH 24

/* Pure red lies nearer than this to brick red, and neither of them to orange, brown or pink. */
#define NEAR_DISTANCE (RBIR_GROUND_ONE * 35 / 2)

_Static_assert(RBIR_COLOR_BINS == RBIR_TRANSPORT_WIDTH(RBIR_COLOR_BINS),
               "the solver takes signatures without padding");

static _Alignas(64) int32_t distances[RBIR_COLOR_BINS * RBIR_COLOR_BINS];
const rbir_ground rbir_color_ground = {RBIR_COLOR_BINS, distances};

__attribute__((constructor(RBIR_GROUND_PRIORITY))) static void fill_ground(void) {
    rbir_point points[RBIR_COLOR_BINS];

    for (int bin = 0; bin < RBIR_COLOR_BINS; bin++)
        for (int axis = 0; axis < 3; axis++)
            points[bin].axes[axis] =
                rbir_photo_perceived[bin][axis] * (RBIR_GROUND_ONE / PERCEIVED_ONE);
    rbir_fill_ground(points, RBIR_COLOR_BINS, RBIR_COLOR_BINS, distances);
}

void rbir_color_of_mix(const rbir_color_mix *mix, uint8_t *signature) {
    uint16_t shares[RBIR_COLOR_BINS];
    uint64_t largest = 1;

    for (int bin = 0; bin < RBIR_COLOR_BINS; bin++)
        largest = mix->amounts[bin] > largest ? mix->amounts[bin] : largest;
    for (int bin = 0; bin < RBIR_COLOR_BINS; bin++)
        shares[bin] = (uint16_t)(mix->amounts[bin] * UINT16_MAX / largest);
    RBIR_KERNEL(rbir_apportion)(shares, RBIR_COLOR_BINS, RBIR_COLOR_TOTAL, signature);
}

/* Photo keeps square roots. A query states shares of the picture, so they are squared again. */
void rbir_color_of_photo(const uint8_t *photo, uint8_t *signature) {
    uint8_t roots[RBIR_COLOR_BINS];
    uint16_t shares[RBIR_COLOR_BINS];

    rbir_photo_colors(photo, roots);
    for (int bin = 0; bin < RBIR_COLOR_BINS; bin++)
        shares[bin] = (uint16_t)(roots[bin] * roots[bin]);
    RBIR_KERNEL(rbir_apportion)(shares, RBIR_COLOR_BINS, RBIR_COLOR_TOTAL, signature);
}

/* The cells of one channel that a query color reaches, and how much each counts. */
typedef struct reach {
    int first_cell;
    int cells;
    uint64_t counts[2 * QUERY_REACH / CELL_LEVELS];
} reach;

static reach reach_of(int level) {
    reach r = {0};

    for (int cell = 0; cell < CELLS; cell++) {
        int count = QUERY_REACH - abs(cell * CELL_LEVELS + CELL_LEVELS / 2 - level);

        if (count <= 0)
            continue;
        r.first_cell = cell - r.cells;
        r.counts[r.cells++] = count;
    }
    return r;
}

/*
 * The colors around a query color are counted as a picture's pixels would be, the nearest ones
 * most, so its signature changes gradually at the border between two bins. Squaring the counts
 * leaves a color in the middle of a bin little weight in others.
 */
void rbir_add_color(rbir_color_mix *mix, uint32_t color, uint32_t amount) {
    reach red = reach_of((uint8_t)(color >> 16));
    reach green = reach_of((uint8_t)(color >> 8));
    reach blue = reach_of((uint8_t)color);
    rbir_color_mix around = {0};
    uint8_t signature[RBIR_COLOR_BINS];

    for (int r = 0; r < red.cells; r++)
        for (int g = 0; g < green.cells; g++)
            for (int b = 0; b < blue.cells; b++) {
                int cell = ((red.first_cell + r) * CELLS + green.first_cell + g) * CELLS +
                           blue.first_cell + b;

                around.amounts[rbir_nearest_color[cell]] +=
                    red.counts[r] * green.counts[g] * blue.counts[b];
            }
    for (int bin = 0; bin < RBIR_COLOR_BINS; bin++)
        around.amounts[bin] *= around.amounts[bin];
    rbir_color_of_mix(&around, signature);
    for (int bin = 0; bin < RBIR_COLOR_BINS; bin++)
        mix->amounts[bin] += (uint64_t)signature[bin] * amount;
}

uint64_t rbir_bins_near(uint32_t color) {
    int64_t sums[RBIR_COLOR_BINS] = {0};
    uint64_t near = 0;

    for (int way = 0; way < RBIR_DITHER_WAYS; way++) {
        int own =
            rbir_dithered_color((uint8_t)(color >> 16), (uint8_t)(color >> 8), (uint8_t)color, way);

        near |= UINT64_C(1) << own;
        for (int bin = 0; bin < RBIR_COLOR_BINS; bin++)
            sums[bin] += distances[own * RBIR_COLOR_BINS + bin];
    }
    for (int bin = 0; bin < RBIR_COLOR_BINS; bin++)
        near |= (uint64_t)(sums[bin] < (int64_t)NEAR_DISTANCE * RBIR_DITHER_WAYS) << bin;
    return near;
}

static const char *color_check(const uint8_t *signature) {
    int total = 0;

    for (int bin = 0; bin < RBIR_COLOR_BINS; bin++)
        total += signature[bin];
    return total == RBIR_COLOR_TOTAL ? NULL : "The weights of scheme \"color\" must total 255.";
}

static void color_extract(const rbir_picture *picture, void *workspace, uint8_t *signature) {
    uint8_t photo[RBIR_MAX_SIGNATURE_BYTES];

    rbir_photo_scheme.extract(picture, workspace, photo);
    rbir_color_of_photo(photo, signature);
}

static void color_weights(const uint8_t *restrict signature, int32_t *restrict weights) {
    for (int bin = 0; bin < RBIR_COLOR_BINS; bin++)
        weights[bin] = signature[bin];
}

static double color_distance(const uint8_t *a, const uint8_t *b) {
    _Alignas(64) int32_t from[RBIR_COLOR_BINS];
    _Alignas(64) int32_t to[RBIR_COLOR_BINS];

    color_weights(a, from);
    color_weights(b, to);
    return (double)rbir_transport(&rbir_color_ground, from, to, NULL) / RBIR_COLOR_SCALE;
}

static rbir_facet color_facet(int index) {
    (void)index;
    return (rbir_facet){"color", 0, RBIR_COLOR_BINS};
}

static int32_t color_ground(int from_bin, int to_bin) {
    return distances[from_bin * RBIR_COLOR_BINS + to_bin];
}

static int32_t color_bin_color(int bin) {
    const uint8_t *color = rbir_photo_palette[bin];

    return color[0] << 16 | color[1] << 8 | color[2];
}

const rbir_scheme rbir_color_scheme = {
    .number = RBIR_SCHEME_COLOR,
    .name = "color",
    .bits = 8 * RBIR_COLOR_BINS,
    .bytes = RBIR_COLOR_BINS,
    .check = color_check,
    .workspace_bytes = RBIR_PHOTO_WORKSPACE_BYTES,
    .extract = color_extract,
    .distance = color_distance,
    .distance_nanoseconds = 5000,
    .uses_solver = true,
    .sketcher = &rbir_color_sketcher,
    .theta = 4,
    .facet_count = 1,
    .facet = color_facet,
    .weights = color_weights,
    .ground = color_ground,
    .bin_color = color_bin_color,
};
