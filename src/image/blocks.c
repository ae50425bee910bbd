/* A block is turned by transposing its coefficients, and mirrored by negating the odd ones. */
#include "image/blocks.h"

#include <stdlib.h>
#include <string.h>

#include "image/pipeline/orientation.h"

enum { SIDE = RBIR_BLOCK_SIDE, AREA = RBIR_BLOCK_AREA };

static int stored_frequency(int orientation, int frequency) {
    return rbir_is_transposed(orientation) ? frequency % SIDE * SIDE + frequency / SIDE : frequency;
}

static void lay(rbir_blocks *blocks, int orientation, int32_t width, int32_t height) {
    int32_t wide = SIDE * blocks->span[0], high = SIDE * blocks->span[1];

    blocks->across = (width + wide - 1) / wide;
    blocks->down = (height + high - 1) / high;
    blocks->left = rbir_reverses_x(orientation) ? width - wide * blocks->across : 0;
    blocks->top = rbir_reverses_y(orientation) ? height - high * blocks->down : 0;
}

void rbir_lay_blocks(rbir_blocks *blocks, const rbir_reading *reading, const int32_t span[2],
                     const uint16_t *steps) {
    for (int axis = 0; axis < 2; axis++)
        blocks->span[axis] = span[axis != rbir_is_transposed(reading->orientation)];
    lay(blocks, reading->orientation, reading->width, reading->height);
    for (int i = 0; i < AREA; i++)
        blocks->steps[i] = steps[stored_frequency(reading->orientation, i)];
}

rbir_blocks rbir_blocks_of(const rbir_reading *reading, const rbir_raster *raster) {
    static const int32_t whole[] = {1, 1};
    rbir_blocks blocks = {.span = {1, 1}};

    if (raster->width == reading->width && raster->height == reading->height)
        rbir_lay_blocks(&blocks, reading, whole, reading->quantization[0]);
    else
        lay(&blocks, reading->orientation, raster->width, raster->height);
    return blocks;
}

void rbir_free_blocks(rbir_blocks blocks[RBIR_CHANNELS]) {
    for (int i = 0; i < RBIR_CHANNELS; i++)
        free(blocks[i].values);
}

void rbir_store_blocks(rbir_blocks *blocks, int orientation, int32_t row, const int16_t *values) {
    bool is_transposed = rbir_is_transposed(orientation);
    bool reverses_x = rbir_reverses_x(orientation), reverses_y = rbir_reverses_y(orientation);
    int32_t count = is_transposed ? blocks->down : blocks->across;

    if (orientation == 1) {
        memcpy(blocks->values + (size_t)row * count * AREA, values, sizeof *values * count * AREA);
        return;
    }
    for (int32_t column = 0; column < count; column++, values += AREA) {
        int32_t x = is_transposed ? row : column, y = is_transposed ? column : row;
        size_t number = (size_t)(reverses_y ? blocks->down - 1 - y : y) * blocks->across +
                        (reverses_x ? blocks->across - 1 - x : x);

        for (int i = 0; i < AREA; i++) {
            int value = values[stored_frequency(orientation, i)];
            bool is_negated = (reverses_x && i % 2) != (reverses_y && i / SIDE % 2);

            blocks->values[number * AREA + i] = (int16_t)(is_negated ? -value : value);
        }
    }
}
