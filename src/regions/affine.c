/* Fits affine maps, in integers. */
#include "regions/affine.h"

#include <stdlib.h>

#include "regions/fixed.h"
#include "regions/pairs.h"

#define MAX_FACTOR (INT64_C(256) * RBIR_AFFINE_ONE)

/* Sums of products of offsets from the means: a's with a's, and b's with a's. */
typedef struct moments {
    int64_t xx, xy, yy;
    int64_t bx_x, bx_y, by_x, by_y;
} moments;

static void add_offsets(moments *sums, int64_t x, int64_t y, int64_t bx, int64_t by) {
    sums->xx += x * x;
    sums->xy += x * y;
    sums->yy += y * y;
    sums->bx_x += bx * x;
    sums->bx_y += bx * y;
    sums->by_x += by * x;
    sums->by_y += by * y;
}

/* Sizes and angles count as two short arms of each region. They settle what places leave open. */
static void add_arms(moments *sums, const rbir_link *link) {
    rbir_proposal proposal = rbir_propose(link->a, link->b);
    int32_t turn = proposal.turn * RBIR_ANGLE_STEP;
    int64_t arm = rbir_sigma_of(link->a.size), b_arm = rbir_sigma_of(link->b.size);
    int64_t x = b_arm * rbir_cosine(turn) / (1 << RBIR_SINE_BITS);
    int64_t y = b_arm * rbir_sine(turn) / (1 << RBIR_SINE_BITS);

    add_offsets(sums, arm, 0, x, y);
    add_offsets(sums, 0, proposal.mirrors ? -arm : arm, -y, x);
}

static int64_t determinant(const rbir_affine *map) {
    return map->xx * map->yy - map->xy * map->yx;
}

static bool is_plausible(const rbir_affine *map) {
    if (llabs(map->xx) > MAX_FACTOR || llabs(map->xy) > MAX_FACTOR || llabs(map->yx) > MAX_FACTOR ||
        llabs(map->yy) > MAX_FACTOR)
        return false;

    int64_t area = map->mirrors ? -determinant(map) : determinant(map);
    int64_t squares = map->xx * map->xx + map->xy * map->xy + map->yx * map->yx + map->yy * map->yy;

    /* For a stretch of s, squares / area is s + 1 / s. This allows s = 2. */
    return area >= RBIR_AFFINE_ONE && 2 * squares <= 5 * area;
}

bool rbir_fit_affine(const rbir_link *links, int count, rbir_affine *map) {
    rbir_frame_point from = {0}, to = {0};
    moments sums = {0};

    for (int index = 0; index < count; index++) {
        rbir_frame_point a = rbir_center_of(links[index].a), b = rbir_center_of(links[index].b);

        from = (rbir_frame_point){from.x + a.x, from.y + a.y};
        to = (rbir_frame_point){to.x + b.x, to.y + b.y};
    }
    from = (rbir_frame_point){from.x / count, from.y / count};
    to = (rbir_frame_point){to.x / count, to.y / count};
    for (int index = 0; index < count; index++) {
        rbir_frame_point a = rbir_center_of(links[index].a), b = rbir_center_of(links[index].b);

        add_offsets(&sums, a.x - from.x, a.y - from.y, b.x - to.x, b.y - to.y);
        add_arms(&sums, &links[index]);
    }

    /* Brings every sum within 22 bits, so that the products below stay within 62. */
    int64_t total = sums.xx + sums.yy + llabs(sums.bx_x) + llabs(sums.bx_y) + llabs(sums.by_x) +
                    llabs(sums.by_y);
    int64_t unit = (total >> 22) + 1;
    int64_t xx = sums.xx / unit, xy = sums.xy / unit, yy = sums.yy / unit;
    int64_t divisor = xx * yy - xy * xy;

    if (divisor <= 0)
        return false;
    *map = (rbir_affine){
        .from = from,
        .to = to,
        .xx = (sums.bx_x / unit * yy - sums.bx_y / unit * xy) * RBIR_AFFINE_ONE / divisor,
        .xy = (sums.bx_y / unit * xx - sums.bx_x / unit * xy) * RBIR_AFFINE_ONE / divisor,
        .yx = (sums.by_x / unit * yy - sums.by_y / unit * xy) * RBIR_AFFINE_ONE / divisor,
        .yy = (sums.by_y / unit * xx - sums.by_x / unit * xy) * RBIR_AFFINE_ONE / divisor,
        .mirrors = links[0].a.flipped != links[0].b.flipped,
    };
    if (!is_plausible(map))
        return false;
    map->growth = rbir_log2(llabs(determinant(map))) / 2 - rbir_log2(RBIR_AFFINE_ONE);
    return true;
}

rbir_affine rbir_invert_affine(const rbir_affine *map) {
    int64_t one = (int64_t)RBIR_AFFINE_ONE * RBIR_AFFINE_ONE, divisor = determinant(map);

    return (rbir_affine){
        .from = map->to,
        .to = map->from,
        .xx = map->yy * one / divisor,
        .xy = -map->xy * one / divisor,
        .yx = -map->yx * one / divisor,
        .yy = map->xx * one / divisor,
        .growth = -map->growth,
        .mirrors = map->mirrors,
    };
}
