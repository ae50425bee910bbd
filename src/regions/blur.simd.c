/* Builds the Gaussian scale space. */
#include "regions/scale_space.h"

#define MAX_RADIUS 5

/*
 * From the center outward, in 65536ths. Row l takes level l - 1 to level l, and row 0 starts from
 * the raster, which counts as blurred by half a pixel. The tails are short, so the widths are those
 * that give the right variance after the cut.
 */
static const uint16_t TAPS[RBIR_BLUR_LEVELS][MAX_RADIUS + 1] = {
    {22170, 15501, 5297, 885},
    {26830, 15850, 3268, 235},
    {20986, 15246, 5846, 1183},
    {16684, 13631, 7433, 2705, 657},
    {13184, 11625, 7971, 4250, 1762, 568},
};

static inline uint16_t weigh(uint16_t sample, uint16_t weight) {
    return (uint16_t)((uint32_t)sample * weight >> 16);
}

/* Blurs across the lines, which are 2 x radius + 1 rows or as many shifts of one row. */
static inline __attribute__((always_inline)) void convolve_at(const uint16_t *const *lines,
                                                              const uint16_t *taps, int radius,
                                                              ptrdiff_t length,
                                                              uint16_t *restrict output) {
    /* Without strict aliasing, as in a server's build, only local copies let the loop vectorize. */
    const uint16_t *rows[2 * MAX_RADIUS + 1];
    uint16_t weights[MAX_RADIUS + 1];

    for (int line = 0; line <= 2 * radius; line++)
        rows[line] = lines[line];
    for (int tap = 0; tap <= radius; tap++)
        weights[tap] = taps[tap];
    for (ptrdiff_t x = 0; x < (length & -RBIR_ROW_BLOCK); x++) {
        uint16_t sum = weigh(rows[radius][x], weights[0]);

#pragma GCC unroll 8
        for (int tap = 1; tap <= radius; tap++)
            sum += weigh(rows[radius - tap][x] + rows[radius + tap][x], weights[tap]);
        output[x] = sum;
    }
}

/* Not inlined, since the compiler would then turn products by known taps into slower shifts. */
static __attribute__((noinline)) void convolve(const uint16_t *const *lines, const uint16_t *taps,
                                               int radius, ptrdiff_t length,
                                               uint16_t *restrict output) {
    if (radius == 3)
        convolve_at(lines, taps, 3, length, output);
    else if (radius == 4)
        convolve_at(lines, taps, 4, length, output);
    else
        convolve_at(lines, taps, MAX_RADIUS, length, output);
}

static void blur_to_level(const rbir_octave *octave, uint16_t *samples, int from, int level,
                          uint16_t *scratch) {
    const uint16_t *source = samples + octave->levels[from], *taps = TAPS[level];
    uint16_t *target = samples + octave->levels[level];
    int radius = taps[5] ? 5 : taps[4] ? 4 : 3;
    ptrdiff_t stride = octave->stride, width = octave->width;

    /* The second pass is a row behind, so that it does not wait for the stores of the first. */
    for (int y = 0; y <= octave->height; y++) {
        const uint16_t *lines[2 * MAX_RADIUS + 1];
        uint16_t *row = scratch + RBIR_ROW_BLOCK + y % 2 * (stride + 2 * RBIR_ROW_BLOCK);
        uint16_t *before = scratch + RBIR_ROW_BLOCK + (y + 1) % 2 * (stride + 2 * RBIR_ROW_BLOCK);

        for (int line = 0; line <= 2 * radius; line++)
            lines[line] = source + rbir_clamp(y + line - radius, 0, octave->height - 1) * stride;
        convolve(lines, taps, radius, stride, row);

        uint16_t first = row[0], last = row[width - 1];

        for (int x = 0; x < RBIR_ROW_BLOCK; x++)
            row[x - RBIR_ROW_BLOCK] = first;
        for (int x = 0; x < RBIR_ROW_BLOCK; x++)
            row[stride + x] = last;
        for (int x = 0; x < RBIR_ROW_BLOCK; x++)
            row[width + x] = last;
        if (y == 0)
            continue;
        for (int line = 0; line <= 2 * radius; line++)
            lines[line] = before + line - radius;
        convolve(lines, taps, radius, stride, target + (y - 1) * stride);
    }
}

static inline void clear_padding(const rbir_octave *octave, uint16_t *row) {
    for (int x = -RBIR_ROW_BLOCK; x < 0; x++)
        row[octave->stride + x] = 0;
}

static void widen(const uint8_t *restrict pixels, const rbir_octave *octave,
                  uint16_t *restrict target) {
    ptrdiff_t width = octave->width;

    for (int y = 0; y < octave->height; y++, pixels += width, target += octave->stride) {
        clear_padding(octave, target);
        for (ptrdiff_t x = 0; x < width; x++)
            target[x] = (uint16_t)(pixels[x] << 7);
    }
}

static void halve(const uint16_t *restrict source, ptrdiff_t stride, const rbir_octave *octave,
                  uint16_t *restrict target) {
    for (int y = 0; y < octave->height; y++, source += 2 * stride, target += octave->stride) {
        clear_padding(octave, target);
        for (ptrdiff_t x = 0; x < stride / 2; x++)
            target[x] = source[2 * x];
    }
}

void RBIR_THIS_PATH(rbir_blur_octaves)(const uint8_t *pixels, const rbir_scale_space *space,
                                       void *scratch) {
    uint16_t *samples = space->samples;

    for (int index = 0; index < space->count; index++) {
        const rbir_octave *octave = &space->octaves[index];

        if (index == 0) {
            widen(pixels, octave, samples + octave->levels[1]);
            blur_to_level(octave, samples, 1, 0, scratch);
            blur_to_level(octave, samples, 0, 1, scratch);
        } else
            for (int level = 0; level < 2; level++)
                halve(samples + octave[-1].levels[level + RBIR_LEVELS_PER_OCTAVE],
                      octave[-1].stride, octave, samples + octave->levels[level]);
        for (int level = 2; level < RBIR_BLUR_LEVELS; level++)
            blur_to_level(octave, samples, level - 1, level, scratch);
    }
}
