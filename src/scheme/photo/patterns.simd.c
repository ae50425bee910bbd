/* Histograms of local ternary patterns. */
#include "scheme/photo/patterns.h"

#include <string.h>

#define MARGIN_STEPS 4

/* Neighbors often have one pattern. Counting them apart spares each the wait for the last. */
#define TALLIES 4

void RBIR_THIS_PATH(rbir_count_patterns)(const rbir_photo_pyramid *pyramid, int level,
                                         uint16_t counts[2 * RBIR_NEIGHBOR_SETS]) {
    int side = RBIR_SIDE >> level;
    ptrdiff_t stride = RBIR_STRIDE(side);
    const ptrdiff_t around[8] = {-stride - 1, -stride, -stride + 1, 1,
                                 stride + 1,  stride,  stride - 1,  -1};
    int16_t margin = (int16_t)(MARGIN_STEPS * RBIR_STEP(level));
    uint32_t tallies[TALLIES][2 * RBIR_NEIGHBOR_SETS] = {0};

    for (int y = 0; y < side; y++) {
        const int16_t *row = pyramid->planes[RBIR_LUMA][level] + y * stride;
        uint16_t lighter[RBIR_SIDE], darker[RBIR_SIDE];

        for (int x = 0; x < side; x++) {
            int16_t above = (int16_t)(row[x] + margin), below = (int16_t)(row[x] - margin);
            uint16_t light = 0, dark = RBIR_NEIGHBOR_SETS;

            for (int k = 0; k < 8; k++) {
                light |= row[x + around[k]] > above ? 1 << k : 0;
                dark |= row[x + around[k]] < below ? 1 << k : 0;
            }
            lighter[x] = light;
            darker[x] = dark;
        }
        for (int x = 0; x < side; x += TALLIES)
            for (int i = 0; i < TALLIES; i++) {
                tallies[i][lighter[x + i]]++;
                tallies[i][darker[x + i]]++;
            }
    }
    memset(counts, 0, sizeof *counts * 2 * RBIR_NEIGHBOR_SETS);
    for (int i = 0; i < TALLIES; i++)
        for (int set = 0; set < 2 * RBIR_NEIGHBOR_SETS; set++)
            counts[set] += tallies[i][set];
}
