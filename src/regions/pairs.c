/* The first check: pairs at different places that propose the same transform. */
#include "regions/pairs.h"

#include <stdlib.h>

#include "regions/fixed.h"

/* These leave room for stretching by a quarter, on top of the noise of sizes and angles. */
#define MAX_GROWTH_GAP 2
#define MAX_TURN_GAP 3
#define MAX_LENGTH_ERROR 80
#define BEARING_COTANGENT 5
/* In sigmas, and as a logarithm like the error of length: 3.4 and 24%. */
#define MIN_SEPARATION 448

/* Returns the logarithm of the distance, or -1 if the two are too near to give a bearing. */
static int32_t separation(rbir_region_pose first, rbir_region_pose second) {
    int32_t dx = second.x - first.x, dy = second.y - first.y;
    int32_t length = rbir_log2(dx * dx + dy * dy + 1) / 2;
    int size = rbir_min(first.size, second.size);

    return length < size * RBIR_SIZE_STEP + MIN_SEPARATION ? -1 : length;
}

bool rbir_proposals_agree(const rbir_proposal *first, const rbir_proposal *second) {
    int turn_gap = rbir_wrap_angle(second->turn - first->turn);

    if ((first->mirrors != second->mirrors) | (abs(turn_gap) > MAX_TURN_GAP) |
        (abs(first->growth - second->growth) > MAX_GROWTH_GAP))
        return false;

    int32_t a_length = separation(first->a, second->a), b_length = separation(first->b, second->b);
    int32_t growth = (first->growth + second->growth) * RBIR_SIZE_STEP / 2;

    if (a_length < 0 || b_length < 0 || abs(b_length - a_length - growth) > MAX_LENGTH_ERROR)
        return false;

    /* The angle between the two steps, less the mean turn, as a complex number. */
    int64_t ax = second->a.x - first->a.x, ay = second->a.y - first->a.y;
    int64_t bx = second->b.x - first->b.x, by = second->b.y - first->b.y;
    int32_t turn = (2 * first->turn + turn_gap) * (RBIR_ANGLE_STEP / 2);

    ay = first->mirrors ? -ay : ay;

    int64_t dot = ax * bx + ay * by, cross = ax * by - ay * bx;
    int64_t along = dot * rbir_cosine(turn) + cross * rbir_sine(turn);
    int64_t across = cross * rbir_cosine(turn) - dot * rbir_sine(turn);

    return along > BEARING_COTANGENT * llabs(across);
}

/* Lettering makes many pairs by chance, and the more there are, the more of them agree by chance.
 */
static int support_needed(int count) {
    return 1 + (count >= 4) + (count >= 10) + (count >= 20);
}

bool rbir_pairs_may_match(const rbir_region_pair *pairs, int count) {
    rbir_proposal proposals[RBIR_MANY_REGION_PAIRS];
    int support[RBIR_MANY_REGION_PAIRS], needed = support_needed(count);

    if (count >= RBIR_MANY_REGION_PAIRS)
        return true;
    for (int index = 0; index < count; index++) {
        proposals[index] = rbir_propose(rbir_unpack_pose(pairs[index].a_pose),
                                        rbir_unpack_pose(pairs[index].b_pose));
        support[index] = 0;
        for (int before = 0; before < index; before++)
            if (rbir_proposals_agree(&proposals[before], &proposals[index]) &&
                (++support[before] == needed || ++support[index] == needed))
                return true;
    }
    return false;
}
