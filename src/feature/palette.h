/* The colors that scheme photo counts. */
#ifndef RBIR_FEATURE_PALETTE_H
#define RBIR_FEATURE_PALETTE_H

#include <stdint.h>

#define RBIR_PHOTO_COLORS 64

/* In sRGB. Each run of eight is a group of like colors. */
extern const uint8_t rbir_photo_palette[RBIR_PHOTO_COLORS][3];

/* The same colors in 64ths of (100 L, 330 a, 330 b) of Oklab, with chroma c compressed to 45 ln(1 +
 * c / 15). */
extern const int16_t rbir_photo_perceived[RBIR_PHOTO_COLORS][3];

/* The nearest color of the palette, by the top five bits of red, green and blue in that order. */
extern const uint8_t rbir_nearest_color[1 << 15];

/*
 * Dithering adds one of four offsets to red, to green and to blue, in 64 ways. So an area whose
 * color lies between two of the palette counts for both, and does not leap from one to the other
 * when it is saved again.
 */
#define RBIR_DITHER_WAYS 64

static inline int16_t rbir_dither_offset(int way, int plane) {
    return (int16_t)(2 * (2 * (way >> 2 * plane & 3) - 3));
}

static inline uint16_t rbir_top_five_bits(uint8_t value, int16_t offset) {
    int16_t sum = (int16_t)(value + offset);

    sum = (int16_t)(sum > 0 ? sum : 0);
    return (uint16_t)(sum < UINT8_MAX ? sum : UINT8_MAX) >> 3;
}

static inline int rbir_dithered_color(uint8_t red, uint8_t green, uint8_t blue, int way) {
    return rbir_nearest_color[rbir_top_five_bits(red, rbir_dither_offset(way, 0)) << 10 |
                              rbir_top_five_bits(green, rbir_dither_offset(way, 1)) << 5 |
                              rbir_top_five_bits(blue, rbir_dither_offset(way, 2))];
}

#endif
