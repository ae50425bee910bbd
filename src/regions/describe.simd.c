/* Samples the patch around each point, and sums its gradients by direction. */
#include "regions/describe.h"

#include <stdbool.h>
#include <string.h>

#define EACH_LANE for (int lane = 0; lane < RBIR_BATCH; lane++)

/* Gradients to a side. Each is taken between four samples. */
#define VOTING_SIDE 9
#define CELL_SIDE 3
#define PATCH_SIDE ((RBIR_PATCH_CELLS + 1) * CELL_SIDE - 1)

/* Logarithms, in sigmas: the step between samples, and the blur of the level they come from. */
#define VOTING_SPACING (-64)
#define VOTING_BLUR (-85)
#define PATCH_SPACING (-110)
#define PATCH_BLUR (-150)

/* How fast a gradient's weight falls toward the rim: see window. */
#define VOTING_FALLOFF 180
#define PATCH_FALLOFF 24

/* sqrt(2) - 1, in 65536ths. */
#define DIAGONAL_EXCESS 27146

typedef int16_t lanes[RBIR_BATCH] __attribute__((aligned(64)));
typedef uint16_t unsigned_lanes[RBIR_BATCH] __attribute__((aligned(64)));
typedef int32_t wide_lanes[RBIR_BATCH] __attribute__((aligned(64)));

/* A square lattice in the level that each lane is sampled from. Places have 16 fractional bits. */
typedef struct lattice {
    wide_lanes x, y;           /* the first sample */
    wide_lanes step_x, step_y; /* along a row */
    wide_lanes max_x, max_y;
    wide_lanes start, stride;
} lattice;

static void lay_lattice(const rbir_scale_space *space, const rbir_oriented_point *points, int side,
                        int spacing, int blur, bool turned, lattice *grid) {
    EACH_LANE {
        rbir_keypoint point = points[lane].keypoint;
        int angle = turned ? points[lane].angle : 0;
        int steps = (point.scale + blur - RBIR_LOG_FIRST_BLUR) * RBIR_LEVELS_PER_OCTAVE;
        int level = steps < 0 ? 0 : (steps + RBIR_OCTAVE / 2) / RBIR_OCTAVE;
        int index = rbir_clamp(level / RBIR_LEVELS_PER_OCTAVE, 0, space->count - 1);
        const rbir_octave *octave = &space->octaves[index];
        int64_t step = rbir_exp2(point.scale + spacing + (16 - index) * RBIR_OCTAVE);
        int32_t step_x = (int32_t)(step * rbir_cosine(angle) >> RBIR_SINE_BITS);
        int32_t step_y = (int32_t)(step * rbir_sine(angle) >> RBIR_SINE_BITS);

        grid->x[lane] = (point.x << (16 - RBIR_PLACE_BITS - index)) - side * (step_x - step_y) / 2;
        grid->y[lane] = (point.y << (16 - RBIR_PLACE_BITS - index)) - side * (step_x + step_y) / 2;
        grid->step_x[lane] = step_x;
        grid->step_y[lane] = step_y;
        grid->max_x[lane] = ((octave->width - 1) << 16) - 1;
        grid->max_y[lane] = ((octave->height - 1) << 16) - 1;
        grid->start[lane] = octave->levels[level - index * RBIR_LEVELS_PER_OCTAVE];
        grid->stride[lane] = octave->stride;
    }
}

static inline uint16_t weigh(uint16_t value, uint16_t weight) {
    return (uint16_t)((uint32_t)value * weight >> 16);
}

static inline int16_t weigh_signed(int16_t value, int16_t weight) {
    return (int16_t)(value * weight >> 16);
}

static inline uint16_t blend(uint16_t from, uint16_t to, uint16_t share) {
    return (uint16_t)(from - weigh(from, share) + weigh(to, share));
}

static inline int16_t magnitude(int16_t value) {
    return (int16_t)(value < 0 ? -value : value);
}

static inline int16_t larger(int16_t a, int16_t b) {
    return a > b ? a : b;
}

static inline int16_t smaller(int16_t a, int16_t b) {
    return a < b ? a : b;
}

/* Bilinear samples. Beyond the raster, its edge is repeated. */
static void sample_row(const uint16_t *restrict samples, const lattice *restrict grid, int row,
                       int count, lanes *restrict output) {
    wide_lanes places[PATCH_SIDE + 1];
    unsigned_lanes across[PATCH_SIDE + 1], down[PATCH_SIDE + 1];
    uint16_t upper[PATCH_SIDE + 1][RBIR_BATCH][2], lower[PATCH_SIDE + 1][RBIR_BATCH][2];

    for (int column = 0; column < count; column++)
        EACH_LANE {
            int32_t x = grid->x[lane] + column * grid->step_x[lane] - row * grid->step_y[lane];
            int32_t y = grid->y[lane] + column * grid->step_y[lane] + row * grid->step_x[lane];

            x = x < 0 ? 0 : x;
            y = y < 0 ? 0 : y;
            x = x < grid->max_x[lane] ? x : grid->max_x[lane];
            y = y < grid->max_y[lane] ? y : grid->max_y[lane];
            places[column][lane] = grid->start[lane] + (y >> 16) * grid->stride[lane] + (x >> 16);
            across[column][lane] = (uint16_t)x;
            down[column][lane] = (uint16_t)y;
        }
    /* Plain loads, which are no slower than the gather instructions of most CPUs. */
    EACH_LANE {
        const uint16_t *below = samples + grid->stride[lane];

#pragma GCC unroll 4
        for (int column = 0; column < count; column++) {
            memcpy(upper[column][lane], samples + places[column][lane], sizeof upper[0][0]);
            memcpy(lower[column][lane], below + places[column][lane], sizeof lower[0][0]);
        }
    }
    for (int column = 0; column < count; column++)
        EACH_LANE {
            uint16_t share = across[column][lane];

            output[column][lane] = (int16_t)blend(
                blend(upper[column][lane][0], upper[column][lane][1], share),
                blend(lower[column][lane][0], lower[column][lane][1], share), down[column][lane]);
        }
}

/* Fills side + 1 rows of side + 1 samples, and stretches each lane's contrast to 14 bits. */
static void sample_patch(const uint16_t *samples, const lattice *grid, int side,
                         lanes *restrict patch) {
    int count = (side + 1) * (side + 1);
    lanes low, high;
    unsigned_lanes whole, fraction;

    for (int row = 0; row <= side; row++)
        sample_row(samples, grid, row, side + 1, patch + row * (side + 1));
    EACH_LANE low[lane] = high[lane] = patch[0][lane];
    for (int index = 1; index < count; index++)
        EACH_LANE {
            low[lane] = smaller(low[lane], patch[index][lane]);
            high[lane] = larger(high[lane], patch[index][lane]);
        }
    EACH_LANE {
        uint32_t gain = (UINT32_C(16383) << 16) / (uint32_t)(high[lane] - low[lane] + 1);

        whole[lane] = (uint16_t)(gain >> 16);
        fraction[lane] = (uint16_t)gain;
    }
    for (int index = 0; index < count; index++)
        EACH_LANE {
            uint16_t value = (uint16_t)(patch[index][lane] - low[lane]);

            patch[index][lane] = (int16_t)(value * whole[lane] + weigh(value, fraction[lane]));
        }
}

static inline void gradient(const lanes *at, int side, int lane, int16_t *x, int16_t *y) {
    int16_t falling = (int16_t)(at[side + 2][lane] - at[0][lane]);
    int16_t rising = (int16_t)(at[1][lane] - at[side + 1][lane]);

    *x = (int16_t)(falling + rising);
    *y = (int16_t)(falling - rising);
}

/* A Gaussian that is nearly 32768 at the center, and halves where steps ^ 2 x falloff is 1024. */
static inline int16_t window(int side, int row, int column, int falloff) {
    int x = 2 * column - (side - 1), y = 2 * row - (side - 1);
    int logarithm = 15 * RBIR_OCTAVE - 1 - (x * x + y * y) * falloff / 16;

    return (int16_t)(logarithm < 0 ? 0 : rbir_exp2(logarithm));
}

void RBIR_THIS_PATH(rbir_vote_directions)(const rbir_scale_space *space,
                                          const rbir_oriented_point *points,
                                          rbir_direction_votes *votes) {
    enum { SIDE = VOTING_SIDE, QUARTER = RBIR_DIRECTIONS / 4 };
    lanes patch[(SIDE + 1) * (SIDE + 1)], xs[SIDE * SIDE], ys[SIDE * SIDE];
    lattice grid;
    int count = 0;

    lay_lattice(space, points, SIDE, VOTING_SPACING, VOTING_BLUR, false, &grid);
    sample_patch(space->samples, &grid, SIDE, patch);
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++) {
            int16_t weight = window(SIDE, row, column, VOTING_FALLOFF);
            int dx = column - SIDE / 2, dy = row - SIDE / 2;

            if (4 * (dx * dx + dy * dy) > SIDE * SIDE)
                continue;
            weight /= 2;
            EACH_LANE {
                int16_t x, y;

                gradient(patch + row * (SIDE + 1) + column, SIDE, lane, &x, &y);
                xs[count][lane] = weigh_signed(x, weight);
                ys[count][lane] = weigh_signed(y, weight);
            }
            count++;
        }
    /* A gradient votes for the directions within 45 degrees of its own, less for those farther. */
    for (int direction = 0; direction < QUARTER; direction++) {
        int16_t cosine = (int16_t)rbir_cosine(direction * RBIR_TURN / RBIR_DIRECTIONS);
        int16_t sine = (int16_t)rbir_sine(direction * RBIR_TURN / RBIR_DIRECTIONS);
        unsigned_lanes sums[4] = {0};

        for (int index = 0; index < count; index++)
            EACH_LANE {
                int16_t x = xs[index][lane], y = ys[index][lane];
                int16_t along = (int16_t)(weigh_signed(x, cosine) + weigh_signed(y, sine));
                int16_t across = (int16_t)(weigh_signed(y, cosine) - weigh_signed(x, sine));

                sums[0][lane] += larger((int16_t)(along - magnitude(across)), 0);
                sums[1][lane] += larger((int16_t)(across - magnitude(along)), 0);
                sums[2][lane] += larger((int16_t)(-along - magnitude(across)), 0);
                sums[3][lane] += larger((int16_t)(-across - magnitude(along)), 0);
            }
        for (int quarter = 0; quarter < 4; quarter++)
            memcpy(votes->votes[direction + quarter * QUARTER], sums[quarter], sizeof sums[0]);
    }
}

static inline uint16_t square_root(uint16_t value) {
    uint16_t root = 0;

#pragma GCC unroll 8
    for (int bit = 7; bit >= 0; bit--) {
        uint16_t trial = (uint16_t)(root | 1 << bit);

        root = (uint16_t)(trial * trial) <= value ? trial : root;
    }
    return root;
}

/* Falls from 1 to 1/8 as a gradient grows, so that one bold edge does not drown the rest. */
static inline uint16_t damping(int16_t x, int16_t y) {
    int16_t length = (int16_t)((uint16_t)(magnitude(x) + magnitude(y)) / 4 +
                               (uint16_t)larger(magnitude(x), magnitude(y)) / 4);
    uint16_t slack = (uint16_t)(65535 - 8 * smaller(length, 8191));
    uint16_t square = weigh(slack, slack);

    return (uint16_t)(8191 + weigh(weigh(square, square), 57344));
}

/* Splits a gradient between the two nearest of eight directions, as sides of a parallelogram. */
static inline void bin_gradient(const lanes *restrict at, int16_t weight, lanes *restrict bins) {
    EACH_LANE {
        int16_t x, y;

        gradient(at, PATCH_SIDE, lane, &x, &y);

        int16_t gain = (int16_t)weigh(damping(x, y), weight);

        x = weigh_signed(x, gain);
        y = weigh_signed(y, gain);

        int16_t long_x = (int16_t)(x + weigh_signed(x, DIAGONAL_EXCESS));
        int16_t long_y = (int16_t)(y + weigh_signed(y, DIAGONAL_EXCESS));

        bins[0][lane] = larger((int16_t)(x - magnitude(y)), 0);
        bins[1][lane] = larger(smaller(long_x, long_y), 0);
        bins[2][lane] = larger((int16_t)(y - magnitude(x)), 0);
        bins[3][lane] = larger(smaller((int16_t)-long_x, long_y), 0);
        bins[4][lane] = larger((int16_t)(-x - magnitude(y)), 0);
        bins[5][lane] = larger(smaller((int16_t)-long_x, (int16_t)-long_y), 0);
        bins[6][lane] = larger((int16_t)(-y - magnitude(x)), 0);
        bins[7][lane] = larger(smaller(long_x, (int16_t)-long_y), 0);
    }
}

/* Sums a line of PATCH_SIDE runs into RBIR_PATCH_CELLS, under tents that overlap by half. */
static inline void pool(const int16_t *restrict line, ptrdiff_t run, int16_t *restrict cells) {
    for (ptrdiff_t cell = 0; cell < RBIR_PATCH_CELLS; cell++)
        for (ptrdiff_t index = 0; index < run; index++) {
            const int16_t *center = line + ((cell + 1) * CELL_SIDE - 1) * run + index;
            uint16_t sum = weigh(center[0], 65535 / CELL_SIDE);

#pragma GCC unroll 8
            for (int away = 1; away < CELL_SIDE; away++)
                sum += weigh(center[-away * run] + center[away * run],
                             65535 * (CELL_SIDE - away) / (CELL_SIDE * CELL_SIDE));
            cells[cell * run + index] = (int16_t)sum;
        }
}

static void take_roots_of_shares(rbir_features *features) {
    wide_lanes sums = {0}, gains;

    for (int feature = 0; feature < RBIR_FEATURES; feature++)
        EACH_LANE sums[lane] += features->values[feature][lane];
    EACH_LANE gains[lane] = (1 << 30) / (sums[lane] + 1);
    /* Shares are cut off at an eighth. */
    for (int feature = 0; feature < RBIR_FEATURES; feature++)
        EACH_LANE {
            int32_t share = features->values[feature][lane] * gains[lane] >> 11;

            features->values[feature][lane] =
                (int16_t)square_root((uint16_t)(share < UINT16_MAX ? share : UINT16_MAX));
        }
}

void RBIR_THIS_PATH(rbir_measure_features)(const rbir_scale_space *space,
                                           const rbir_oriented_point *points,
                                           rbir_features *features) {
    enum { SIDE = PATCH_SIDE, RUN = RBIR_GRADIENT_BINS * RBIR_BATCH };
    lanes patch[(SIDE + 1) * (SIDE + 1)];
    lanes bins[SIDE * RBIR_GRADIENT_BINS], rows[SIDE * RBIR_PATCH_CELLS * RBIR_GRADIENT_BINS];
    lattice grid;

    lay_lattice(space, points, SIDE, PATCH_SPACING, PATCH_BLUR, true, &grid);
    sample_patch(space->samples, &grid, SIDE, patch);
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++)
            bin_gradient(patch + row * (SIDE + 1) + column,
                         window(SIDE, row, column, PATCH_FALLOFF),
                         bins + column * RBIR_GRADIENT_BINS);
        pool((int16_t *)bins, RUN, (int16_t *)rows + row * RBIR_PATCH_CELLS * RUN);
    }
    pool((int16_t *)rows, RBIR_PATCH_CELLS * RUN, (int16_t *)features->values);
    take_roots_of_shares(features);
    EACH_LANE features->strengths[lane] = points[lane].keypoint.strength;
}
