/* Scheme color: the share of a picture that each color of photo's palette covers. */
#ifndef RBIR_SCHEME_COLOR_COLOR_H
#define RBIR_SCHEME_COLOR_COLOR_H

#include "emd/transport.h"
#include "feature/palette.h"
#include "scheme/scheme.h"

/* One byte per color, and the bytes add up to the total. */
#define RBIR_COLOR_BINS RBIR_PHOTO_COLORS
#define RBIR_COLOR_TOTAL 255

/* The distance is the cost of transport over this. */
#define RBIR_COLOR_SCALE (RBIR_COLOR_TOTAL * RBIR_GROUND_ONE)

extern const rbir_ground rbir_color_ground;

void rbir_color_of_photo(const uint8_t *photo, uint8_t *signature);

/* The colors of a query, gathered one by one. Start from zeros. */
typedef struct rbir_color_mix {
    uint64_t amounts[RBIR_COLOR_BINS];
} rbir_color_mix;

/* With at most this many colors, each of at most this amount, a mix cannot overflow. */
#define RBIR_MAX_MIXED_COLORS 65536
#define RBIR_MAX_COLOR_AMOUNT (1 << 24)

/* The color is 0xRRGGBB. */
void rbir_add_color(rbir_color_mix *mix, uint32_t color, uint32_t amount);

/* Some amount must be above zero. */
void rbir_color_of_mix(const rbir_color_mix *mix, uint8_t *signature);

/* A bit for each bin that is near the color: where its own pixels count, and the closest shades. */
uint64_t rbir_bins_near(uint32_t color);

extern const rbir_sketcher rbir_color_sketcher;

#endif
