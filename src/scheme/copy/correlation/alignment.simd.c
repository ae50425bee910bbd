/* Finds the shift between two pictures by search, and refines the map by Gauss-Newton steps. */
#include "scheme/copy/correlation/alignment.h"

#include <math.h>
#include <string.h>

#define UNKNOWNS 6

/* Refining ends with a step that moves no corner by this many pixels. */
#define SETTLED_PIXELS 0.15

static const rbir_map identity = {{{1, 0, 0}, {0, 1, 0}}};

static void find_texture(rbir_pair *pair, const float *layer, const float *inside, ptrdiff_t side,
                         float *restrict texture) {
    float *sizes = pair->layers[0], *gains = pair->layers[1];

    RBIR_THIS_PATH(rbir_layer_detail)(layer, side, texture, gains);
    for (ptrdiff_t i = 0; i < side * side; i++)
        sizes[i] = fabsf(texture[i]);

    RBIR_THIS_PATH(rbir_level_gains)(sizes, inside, side, gains);
    for (ptrdiff_t i = 0; i < side * side; i++)
        texture[i] *= gains[i];
}

static const float *frame_texture(rbir_pair *pair, int frame, int level) {
    if (!pair->has_texture[frame][level]) {
        RBIR_THIS_PATH(rbir_weigh_overlap)(&identity, RBIR_SIDE >> level, pair->inside);
        find_texture(pair, pair->pyramids[frame].levels[level], pair->inside, RBIR_SIDE >> level,
                     pair->textures[frame][level]);
        pair->has_texture[frame][level] = true;
    }
    return pair->textures[frame][level];
}

/* Leaves the weights of the overlap in pair->inside. */
static float *other_texture(rbir_pair *pair, int frame, const rbir_map *map, ptrdiff_t side) {
    RBIR_THIS_PATH(rbir_warp_layer)(&pair->pyramids[!frame], map, side, pair->warped, pair->inside);
    RBIR_THIS_PATH(rbir_weigh_overlap)(map, side, pair->inside);
    find_texture(pair, pair->warped, pair->inside, side, pair->layers[3]);
    return pair->layers[3];
}

/* Slides the frame over a canvas of twice its side; a sign of -1 turns it by half. */
static rbir_pose slide(const float *frame, const float *canvas, const rbir_pose *pose, int sign) {
    enum { SIDE = RBIR_COARSEST_SIDE, ROWS = 4 };
    const float *first = sign > 0 ? frame : frame + (ptrdiff_t)SIDE * SIDE - 1;
    rbir_pose best = *pose;
    float shift[2] = {0};

    best.fit = 0;
    for (ptrdiff_t top = 0; top < SIDE; top += ROWS) {
        float sums[ROWS][SIDE] = {0};

        for (ptrdiff_t y = 0; y < SIDE; y++)
            for (ptrdiff_t x = 0; x < SIDE; x++) {
                const float *under = canvas + (top + y) * 2 * SIDE + x;
                float value = first[sign * (y * SIDE + x)];

                for (ptrdiff_t row = 0; row < ROWS; row++)
                    for (ptrdiff_t left = 0; left < SIDE; left++)
                        sums[row][left] += value * under[row * 2 * SIDE + left];
            }
        for (ptrdiff_t row = 0; row < ROWS; row++)
            for (ptrdiff_t left = 0; left < SIDE; left++)
                if (sums[row][left] > best.fit) {
                    best.fit = sums[row][left];
                    shift[0] = (float)left / SIDE - 0.5F;
                    shift[1] = (float)(top + row) / SIDE - 0.5F;
                }
    }
    for (int axis = 0; axis < 2; axis++) {
        best.map.at[axis][0] *= (float)sign;
        best.map.at[axis][1] *= (float)sign;
        best.map.at[axis][2] = rbir_map_point(&pose->map, axis, shift[0], shift[1]);
    }
    return best;
}

void RBIR_THIS_PATH(rbir_find_shifts)(rbir_pair *pair, const rbir_pose *pose, rbir_pose *shifted) {
    const ptrdiff_t side = (ptrdiff_t)2 * RBIR_COARSEST_SIDE;
    const float *frame = frame_texture(pair, pose->frame, RBIR_LEVELS - 1);
    rbir_map wide = pose->map;
    float *canvas;

    for (int axis = 0; axis < 2; axis++) {
        wide.at[axis][0] *= 2;
        wide.at[axis][1] *= 2;
    }
    canvas = other_texture(pair, pose->frame, &wide, side);
    for (ptrdiff_t i = 0; i < side * side; i++)
        canvas[i] *= pair->inside[i];
    shifted[0] = slide(frame, canvas, pose, 1);
    shifted[1] = slide(frame, canvas, pose, -1);
}

/* The products that a step needs, of the slopes along x and y and of the error. */
enum { XX, XY, YY, XE, YE, PRODUCTS };

/* Their sums over the overlap, weighted by powers of x and of y; and the sums for the fit. */
typedef struct moments {
    double of[PRODUCTS][3][3];
    double overlap, shared, own[2];
} moments;

static moments sum_moments(const float *a, const float *b, const float *inside, ptrdiff_t side) {
    float columns[PRODUCTS][3][RBIR_SIDE] = {0};
    float overlap[RBIR_SIDE] = {0}, shared[RBIR_SIDE] = {0}, own[2][RBIR_SIDE] = {0};
    moments sums = {0};

    for (ptrdiff_t y = 1; y < side - 1; y++) {
        float down = ((float)y + 0.5F) / (float)side - 0.5F;

        /* A row's ends read from the next rows; their columns are left out below. */
        for (ptrdiff_t x = 0; x < side; x++) {
            ptrdiff_t i = y * side + x;
            float slope_x = ((a[i + 1] + b[i + 1]) - (a[i - 1] + b[i - 1])) * inside[i] / 4;
            float slope_y =
                ((a[i + side] + b[i + side]) - (a[i - side] + b[i - side])) * inside[i] / 4;
            float error = (a[i] - b[i]) * inside[i];
            float products[PRODUCTS] = {slope_x * slope_x, slope_x * slope_y, slope_y * slope_y,
                                        slope_x * error, slope_y * error};

#pragma GCC unroll 5
            for (int product = 0; product < PRODUCTS; product++) {
                columns[product][0][x] += products[product];
                columns[product][1][x] += products[product] * down;
                if (product < XE)
                    columns[product][2][x] += products[product] * (down * down);
            }
            shared[x] += a[i] * b[i] * inside[i];
            own[0][x] += a[i] * a[i] * inside[i];
            overlap[x] += inside[i];
            own[1][x] += b[i] * b[i] * inside[i];
        }
    }
    for (ptrdiff_t x = 1; x < side - 1; x++) {
        double across = ((double)x + 0.5) / (double)side - 0.5;
        double powers[3] = {1, across, across * across};

        for (int product = 0; product < PRODUCTS; product++)
            for (int of_x = 0; of_x < 3; of_x++)
                for (int of_y = 0; of_x + of_y < 3; of_y++)
                    sums.of[product][of_x][of_y] += powers[of_x] * columns[product][of_y][x];
        sums.overlap += overlap[x];
        sums.shared += shared[x];
        sums.own[0] += own[0][x];
        sums.own[1] += own[1][x];
    }
    return sums;
}

/* The change of the map, in pixels, laid out like a map. Damping keeps it sane on stripes. */
static void solve_step(const moments *sums, double step[UNKNOWNS]) {
    double damping = (sums->of[XX][0][0] + sums->of[YY][0][0]) / 2000 + 1e-6;
    double system[UNKNOWNS][UNKNOWNS + 1];

    for (int row = 0; row < UNKNOWNS; row++) {
        for (int column = 0; column < UNKNOWNS; column++)
            system[row][column] =
                sums->of[XX + row / 3 + column / 3][(row % 3 == 0) + (column % 3 == 0)]
                        [(row % 3 == 1) + (column % 3 == 1)];
        system[row][row] += damping;
        system[row][UNKNOWNS] = sums->of[XE + row / 3][row % 3 == 0][row % 3 == 1];
    }
    for (int pivot = 0; pivot < UNKNOWNS; pivot++)
        for (int row = 0; row < UNKNOWNS; row++) {
            double factor = system[row][pivot] / system[pivot][pivot];

            for (int column = pivot; row != pivot && column <= UNKNOWNS; column++)
                system[row][column] -= factor * system[pivot][column];
        }
    for (int row = 0; row < UNKNOWNS; row++)
        step[row] = system[row][UNKNOWNS] / system[row][row];
}

/* Returns whether another step is worth taking. */
static bool take_step(rbir_map *map, const moments *sums, ptrdiff_t side) {
    rbir_map moved = *map;
    double step[UNKNOWNS];
    double reach = 0;

    solve_step(sums, step);
    for (int unknown = 0; unknown < UNKNOWNS; unknown++)
        reach += fabs(step[unknown]) / (unknown % 3 == 2 ? 1 : 2);
    /* Slopes say nothing of what lies more than a few pixels away. */
    if (!(reach < 6))
        return false;
    for (int axis = 0; axis < 2; axis++)
        for (int term = 0; term < 3; term++) {
            moved.at[axis][term] +=
                (float)((map->at[axis][0] * step[term] + map->at[axis][1] * step[3 + term]) /
                        (double)side);
            if (fabsf(moved.at[axis][term]) > RBIR_LARGEST_TERM)
                return false;
        }
    *map = moved;
    return reach > SETTLED_PIXELS;
}

void RBIR_THIS_PATH(rbir_refine_pose)(rbir_pair *pair, rbir_pose *pose, int level, int steps) {
    ptrdiff_t side = RBIR_SIDE >> level;
    const float *frame = frame_texture(pair, pose->frame, level);
    moments sums;

    do {
        sums = sum_moments(frame, other_texture(pair, pose->frame, &pose->map, side), pair->inside,
                           side);
        /* Of two equal correlations, the one over more pixels is the less likely by chance. */
        pose->fit = (float)(sums.shared * sqrt(sums.overlap / (sums.own[0] * sums.own[1] + 1e-6)));
    } while (steps > 0 && take_step(&pose->map, &sums, side) && --steps > 0);
}
