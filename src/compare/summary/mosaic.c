/* Averages a picture's cells. */
#include "compare/summary/mosaic.h"

#include <stddef.h>

#define CELL_SIDE (RBIR_SIDE / RBIR_MOSAIC_SIDE)
#define CELL_PIXELS (CELL_SIDE * CELL_SIDE)
#define WEIGHT_BITS 10

static int32_t cell_sum(const uint8_t *plane, int cell) {
    const uint8_t *corner =
        plane + CELL_SIDE * (cell / RBIR_MOSAIC_SIDE * RBIR_SIDE + cell % RBIR_MOSAIC_SIDE);
    int32_t sum = 0;

    for (int y = 0; y < CELL_SIDE; y++)
        for (int x = 0; x < CELL_SIDE; x++)
            sum += corner[y * RBIR_SIDE + x];
    return sum;
}

void rbir_make_mosaic(const rbir_picture *picture, uint8_t *mosaic) {
    static const int32_t weights[3][3] = {{306, 601, 117}, {-173, -339, 512}, {512, -429, -83}};
    const int32_t level = CELL_PIXELS << WEIGHT_BITS;

    for (int cell = 0; cell < RBIR_MOSAIC_CELLS; cell++) {
        int32_t sums[3];

        for (int plane = 0; plane < 3; plane++)
            sums[plane] = cell_sum(picture->planes[plane], cell);
        for (int channel = 0; channel < 3; channel++) {
            int32_t value = (channel == 0 ? 0 : 128 * level) + level / 2 - 1;

            for (int plane = 0; plane < 3; plane++)
                value += weights[channel][plane] * sums[plane];
            mosaic[channel * RBIR_MOSAIC_CELLS + cell] = (uint8_t)(value / level);
        }
    }
}

/* Two rows at a time, since nearly all pairs fail at once. */
bool rbir_mosaics_are_near(const uint8_t *a, const uint8_t *b) {
    typedef uint8_t levels __attribute__((vector_size(16), aligned(1), may_alias));
    typedef uint64_t words __attribute__((vector_size(16)));

    for (size_t at = 0; at < RBIR_MOSAIC_BYTES; at += sizeof(levels)) {
        levels first = *(const levels *)(a + at), second = *(const levels *)(b + at);
        levels is_less = (levels)(first < second);
        words is_far = (words)((((first - second) ^ is_less) - is_less) > RBIR_MOSAIC_RADIUS);

        if (is_far[0] | is_far[1])
            return false;
    }
    return true;
}
