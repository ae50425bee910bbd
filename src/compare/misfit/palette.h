/* Takes from a picture of at most 256 colors the error that its palette made unavoidable. */
#ifndef RBIR_COMPARE_PALETTE_H
#define RBIR_COMPARE_PALETTE_H

#include "base/vector.h"
#include "image/image.h"

#define RBIR_PALETTE_COLORS 256
#define RBIR_PALETTE_SLOTS 1024

typedef struct rbir_palette {
    int count;
    float colors[3][RBIR_PALETTE_COLORS];
    /* A hash table from each color, with a bit set above it, to its number. */
    uint32_t keys[RBIR_PALETTE_SLOTS];
    uint8_t numbers[RBIR_PALETTE_SLOTS];
    /* By color: the sum of what was taken from its pixels, and how many those are. */
    int64_t taken[3][RBIR_PALETTE_COLORS], pixels[RBIR_PALETTE_COLORS];
} rbir_palette;

/* False unless the picture looks reduced to a palette: one that is nearly full, of more than one
 * ramp. */
RBIR_DECLARE_KERNEL(bool, rbir_find_palette, const rbir_raster *raster, rbir_palette *palette);

/* Moves a row's pixels towards the prediction, by as far as that is from the palette. */
RBIR_DECLARE_KERNEL(void, rbir_take_palette_error, rbir_palette *palette, const rbir_raster *actual,
                    const rbir_raster *predicted, int32_t row, rbir_raster *result);

/*
 * A palette's color is the mean of those that it stands for, so what was taken from its pixels
 * cancels out, unless the picture has other colors. After all rows, this gives that mean back.
 */
RBIR_DECLARE_KERNEL(void, rbir_return_palette_bias, const rbir_palette *palette,
                    const rbir_raster *actual, int32_t row, rbir_raster *result);

#endif
