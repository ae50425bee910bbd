/*
 * Spends a query's entries. Each word of each region has a cost, which grows as a stored copy gets
 * less likely to have it and as strangers get more so, and the cheapest are asked. A picture with
 * few regions, such as a logo, thus asks many words for each, and the common ones too.
 */
#include "regions/probes.h"

#include <string.h>

#define NEVER UINT8_MAX

/* Costs. Only their ratios matter. */
#define PER_DOUBLING_OF_RANK 4
#define PER_16_OF_DOUBT 10
#define OTHER_FLIP 5
#define PER_2_OF_LEAN 5
#define OTHER_WORD 8
#define PER_256_OF_DISTANCE 12
/* A common word, as of a straight edge, makes a search read much and tells little. */
#define HARMLESS_COMMONNESS 40
#define PER_8_OF_COMMONNESS 3

static const uint8_t RANKS[RBIR_WORD_CHOICES][RBIR_CODEBOOKS] = {
    {0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {2, 0, 0}, {0, 2, 0}, {0, 0, 2}, {1, 1, 0},
    {1, 0, 1}, {0, 1, 1}, {3, 0, 0}, {0, 3, 0}, {0, 0, 3}, {2, 1, 0}, {2, 0, 1}, {1, 2, 0},
    {0, 2, 1}, {1, 0, 2}, {0, 1, 2}, {1, 1, 1}, {2, 2, 0}, {2, 0, 2}, {0, 2, 2}, {3, 1, 0},
    {3, 0, 1}, {1, 3, 0}, {0, 3, 1}, {1, 0, 3}, {0, 1, 3}, {2, 1, 1}, {1, 2, 1}, {1, 1, 2},
};

/* A stored set is less likely to hold a late keypoint, or a weaker direction of one. */
static int32_t point_cost(const rbir_points *chosen, int index) {
    if (index >= chosen->count)
        return NEVER;

    rbir_oriented_point point = chosen->points[index];

    return (rbir_log2(point.rank + 64) - rbir_log2(64)) * PER_DOUBLING_OF_RANK / RBIR_OCTAVE +
           point.doubt * PER_16_OF_DOUBT / 16;
}

static void look_up_commonness(const rbir_codes *codes,
                               int16_t commonness[][RBIR_NEAREST_CENTROIDS][RBIR_BATCH]) {
    for (int codebook = 0; codebook < RBIR_CODEBOOKS; codebook++)
        for (int rank = 0; rank < RBIR_NEAREST_CENTROIDS; rank++)
            for (int lane = 0; lane < RBIR_BATCH; lane++)
                commonness[codebook][rank][lane] =
                    rbir_region_commonness[codebook * RBIR_CENTROIDS +
                                           (uint8_t)codes->nearest[codebook][rank][lane]];
}

static void price_words(const rbir_codes *restrict codes, const int32_t *restrict point_costs,
                        int flip, uint8_t costs[restrict RBIR_WORD_CHOICES][RBIR_BATCH]) {
    int16_t base[RBIR_BATCH], excess[RBIR_CODEBOOKS][RBIR_NEAREST_CENTROIDS][RBIR_BATCH];
    int16_t commonness[RBIR_CODEBOOKS][RBIR_NEAREST_CENTROIDS][RBIR_BATCH];

    /* The other flip is likely only where its lean, which is negative, is small. */
    for (int lane = 0; lane < RBIR_BATCH; lane++)
        base[lane] = (int16_t)(point_costs[lane] +
                               flip * (OTHER_FLIP - codes->lean[lane] * PER_2_OF_LEAN / 2));
    for (int codebook = 0; codebook < RBIR_CODEBOOKS; codebook++)
        for (int rank = 0; rank < RBIR_NEAREST_CENTROIDS; rank++)
            for (int lane = 0; lane < RBIR_BATCH; lane++) {
                int32_t farther =
                    (codes->nearest[codebook][rank][lane] - codes->nearest[codebook][0][lane]) /
                    RBIR_CENTROIDS;

                excess[codebook][rank][lane] =
                    (int16_t)rbir_clamp(farther * PER_256_OF_DISTANCE / 256, 0, NEVER);
            }
    look_up_commonness(codes, commonness);
    for (int choice = 0; choice < RBIR_WORD_CHOICES; choice++)
        for (int lane = 0; lane < RBIR_BATCH; lane++) {
            int16_t cost = (int16_t)(base[lane] + (choice > 0 ? OTHER_WORD : 0));
            int16_t surplus = -HARMLESS_COMMONNESS;

            for (int codebook = 0; codebook < RBIR_CODEBOOKS; codebook++) {
                cost = (int16_t)(cost + excess[codebook][RANKS[choice][codebook]][lane]);
                surplus = (int16_t)(surplus + commonness[codebook][RANKS[choice][codebook]][lane]);
            }
            surplus = (int16_t)((surplus > 0 ? surplus : 0) * PER_8_OF_COMMONNESS);
            cost = (int16_t)(cost + (surplus >> 3));
            costs[choice][lane] = (uint8_t)(cost < NEVER ? cost : NEVER);
        }
}

static int count_below(const uint8_t *costs, int count, uint8_t limit) {
    int below = 0;

    for (int index = 0; index < count; index++)
        below += costs[index] < limit;
    return below;
}

int RBIR_THIS_PATH(rbir_choose_probes)(rbir_encoded_points *points, rbir_probe *probes) {
    int batches = (points->chosen.count + RBIR_BATCH - 1) / RBIR_BATCH, count = 0;
    int size = batches * (int)sizeof points->costs[0];
    uint8_t limit = 0;

    for (int batch = 0; batch < batches; batch++) {
        int32_t point_costs[RBIR_BATCH];

        for (int lane = 0; lane < RBIR_BATCH; lane++)
            point_costs[lane] = point_cost(&points->chosen, batch * RBIR_BATCH + lane);
        for (int flip = 0; flip < 2; flip++)
            price_words(&points->codes[batch][flip], point_costs, flip, points->costs[batch][flip]);
    }
    for (int bit = 128; bit > 0; bit /= 2)
        if (count_below((const uint8_t *)points->costs, size, limit | bit) <= RBIR_ASKED_ENTRIES)
            limit |= bit;
    for (int batch = 0; batch < batches; batch++)
        for (int flip = 0; flip < 2; flip++)
            for (int choice = 0; choice < RBIR_WORD_CHOICES; choice++) {
                const uint8_t *costs = points->costs[batch][flip][choice];
                uint32_t lanes = 0;

                for (int lane = 0; lane < RBIR_BATCH; lane++)
                    lanes |= costs[lane] < limit ? UINT32_C(1) << lane : 0;
                for (; lanes; lanes &= lanes - 1) {
                    int lane = __builtin_ctz(lanes);

                    probes[count++] = (rbir_probe){
                        (int16_t)(batch * RBIR_BATCH + lane), (int16_t)flip,
                        rbir_word_of(&points->codes[batch][flip], lane, RANKS[choice])};
                }
            }
    return count;
}
