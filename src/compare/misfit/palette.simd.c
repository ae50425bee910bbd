/* The colors are taken from the pixels, so a GIF's export as PNG is treated like the GIF. */
#include "compare/misfit/palette.h"

#include <math.h>

#include "base/integers.h"
#include "compare/pixels/pair.h"

/* A palette with room to spare has lost no color. */
#define LEAST_COLORS 192

/* No palette made for a picture leaves one of its colors farther off. */
#define MOST_ERROR 64

/* Dithering also takes colors that are a little farther than the nearest. */
#define DITHERING 1.4F

#define RAMP_WIDTH 4

#define RUN 64

static inline uint32_t key_at(const rbir_raster *raster, size_t at) {
    return 1U << 24 | rbir_color_at(raster, at);
}

static inline uint32_t slot_of(const rbir_palette *palette, uint32_t key) {
    uint32_t slot = (key * 2654435761U >> 16) % RBIR_PALETTE_SLOTS;

    while (palette->keys[slot] != 0 && palette->keys[slot] != key)
        slot = (slot + 1) % RBIR_PALETTE_SLOTS;
    return slot;
}

static float square_between(const rbir_palette *palette, int a, int b) {
    float square = 0;

    for (int plane = 0; plane < 3; plane++) {
        float gap = palette->colors[plane][a] - palette->colors[plane][b];

        square += gap * gap;
    }
    return square;
}

static int farthest_from(const rbir_palette *palette, int color) {
    int farthest = color;

    for (int other = 0; other < palette->count; other++)
        if (square_between(palette, color, other) > square_between(palette, color, farthest))
            farthest = other;
    return farthest;
}

/* As in a gray picture, or in print of one ink. */
static bool is_one_ramp(const rbir_palette *palette) {
    int first = farthest_from(palette, 0), last = farthest_from(palette, first);
    float length = square_between(palette, first, last);

    for (int color = 0; color < palette->count; color++) {
        float square = square_between(palette, first, color);
        float along = (square + length - square_between(palette, last, color)) / 2;

        if (square - along * along / length > RAMP_WIDTH * RAMP_WIDTH)
            return false;
    }
    return true;
}

bool RBIR_THIS_PATH(rbir_find_palette)(const rbir_raster *raster, rbir_palette *palette) {
    *palette = (rbir_palette){0};
    for (size_t at = 0; at < (size_t)raster->width * raster->height; at++) {
        uint32_t key = key_at(raster, at), slot = slot_of(palette, key);

        if (palette->keys[slot] != 0)
            continue;
        if (palette->count == RBIR_PALETTE_COLORS)
            return false;
        for (int plane = 0; plane < 3; plane++)
            palette->colors[plane][palette->count] = rbir_plane_of(raster, plane)[at];
        palette->keys[slot] = key;
        palette->numbers[slot] = (uint8_t)palette->count++;
    }
    return palette->count >= LEAST_COLORS && !is_one_ramp(palette);
}

/* The squares of the distances from the palette. */
static void measure_run(const rbir_palette *palette, const float (*wanted)[RUN],
                        float *restrict nearest) {
    for (int x = 0; x < RUN; x++)
        nearest[x] = MOST_ERROR * MOST_ERROR;
    for (int color = 0; color < palette->count; color++)
        for (int x = 0; x < RUN; x++) {
            float red = wanted[0][x] - palette->colors[0][color];
            float green = wanted[1][x] - palette->colors[1][color];
            float blue = wanted[2][x] - palette->colors[2][color];

            nearest[x] = rbir_lesser(nearest[x], red * red + green * green + blue * blue);
        }
}

static inline uint8_t *sample_at(rbir_raster *raster, int plane, size_t at) {
    return raster->planes + (size_t)plane * raster->width * raster->height + at;
}

void RBIR_THIS_PATH(rbir_take_palette_error)(rbir_palette *palette, const rbir_raster *actual,
                                             const rbir_raster *predicted, int32_t row,
                                             rbir_raster *result) {
    for (int32_t left = 0; left < actual->width; left += RUN) {
        size_t start = (size_t)row * actual->width + left;
        int count = rbir_min(RUN, actual->width - left);
        float wanted[3][RUN] = {0}, nearest[RUN];

        for (int plane = 0; plane < 3; plane++)
            for (int x = 0; x < count; x++)
                wanted[plane][x] = rbir_plane_of(predicted, plane)[start + x];
        measure_run(palette, wanted, nearest);
        for (int x = 0; x < count; x++) {
            int color = palette->numbers[slot_of(palette, key_at(actual, start + x))];
            float errors[3], square = 0;

            for (int plane = 0; plane < 3; plane++) {
                errors[plane] = palette->colors[plane][color] - wanted[plane][x];
                square += errors[plane] * errors[plane];
            }

            float share = square == 0 ? 0 : rbir_lesser(1, DITHERING * sqrtf(nearest[x] / square));

            for (int plane = 0; plane < 3; plane++) {
                int taken = (int)lrintf(share * errors[plane]);

                *sample_at(result, plane, start + x) =
                    (uint8_t)((int)palette->colors[plane][color] - taken);
                palette->taken[plane][color] += taken;
            }
            palette->pixels[color]++;
        }
    }
}

void RBIR_THIS_PATH(rbir_return_palette_bias)(const rbir_palette *palette,
                                              const rbir_raster *actual, int32_t row,
                                              rbir_raster *result) {
    for (size_t at = (size_t)row * actual->width; at < (size_t)(row + 1) * actual->width; at++) {
        int color = palette->numbers[slot_of(palette, key_at(actual, at))];

        for (int plane = 0; plane < 3; plane++) {
            uint8_t *sample = sample_at(result, plane, at);
            int bias = (int)lrintf((float)palette->taken[plane][color] / palette->pixels[color]);

            *sample = (uint8_t)rbir_clamp(*sample + bias, 0, UINT8_MAX);
        }
    }
}
