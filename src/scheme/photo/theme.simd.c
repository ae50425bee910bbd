/* From cells to themes. tools/train/network.py follows these steps in floating point. */
#include "scheme/photo/theme.h"

#include <stdlib.h>

#include "feature/pair_product.h"
#include "feature/weights.h"

#define CEILING 8191

/* Added to a word's mean, so that the root of a rare word does not swing with noise. */
#define WORD_FLOOR 41

/* A theme's share ends this many quarters of the mean deviation below the mean of all. */
#define DEPTH_IN_QUARTERS 7

static int mirrored(int set) {
    static const uint8_t opposite[8] = {2, 1, 0, 7, 6, 5, 4, 3};
    int image = 0;

#pragma GCC unroll 8
    for (int neighbor = 0; neighbor < 8; neighbor++)
        image |= (set >> neighbor & 1) << opposite[neighbor];
    return image;
}

void RBIR_THIS_PATH(rbir_measure_fine_patterns)(const rbir_photo_pyramid *pyramid,
                                                uint16_t roots[RBIR_FINE_PATTERNS]) {
    uint16_t counts[2 * RBIR_NEIGHBOR_SETS];
    int next = 0;

    RBIR_THIS_PATH(rbir_count_patterns)(pyramid, 0, counts);
    for (int set = 0; set < RBIR_NEIGHBOR_SETS; set++) {
        int image = mirrored(set);

        for (int at = 0; set <= image && at < 2 * RBIR_NEIGHBOR_SETS; at += RBIR_NEIGHBOR_SETS)
            roots[next++] = (uint16_t)(UINT16_MAX / RBIR_PIXELS *
                                       (counts[at + set] + (set < image ? counts[at + image] : 0)));
    }
    RBIR_THIS_PATH(rbir_take_roots)(roots, RBIR_FINE_PATTERNS);
}

/* Takes RBIR_PRODUCT_ROWS rows of inputs to as many rows of outputs. */
static inline __attribute__((always_inline)) void apply(const rbir_theme_layer *layer,
                                                        const int16_t *inputs, int depth, int width,
                                                        int16_t *outputs) {
    int32_t products[RBIR_PRODUCT_ROWS * RBIR_WORDS];
    const int32_t *biases = layer->biases;
    int shift = layer->shift;

    rbir_multiply(inputs, layer->weights, RBIR_PRODUCT_ROWS, depth, width, width, products);
    for (int row = 0; row < RBIR_PRODUCT_ROWS; row++)
        for (int i = 0; i < width; i++) {
            int32_t output = (products[row * width + i] + biases[i]) >> shift;

            output = output > 0 ? output : 0;
            outputs[row * width + i] = (int16_t)(output < CEILING ? output : CEILING);
        }
}

static void measure_words(const rbir_cells *cells, uint16_t roots[RBIR_WORDS]) {
    int32_t totals[RBIR_WORDS] = {0};

    for (int cell = 0; cell < RBIR_CELLS; cell += RBIR_PRODUCT_ROWS) {
        int16_t traits[RBIR_PRODUCT_ROWS * RBIR_TRAITS], words[RBIR_PRODUCT_ROWS * RBIR_WORDS];

        apply(&rbir_to_traits, (const int16_t *)&cells->measures[cell], RBIR_CELL_MEASURES,
              RBIR_TRAITS, traits);
        apply(&rbir_to_words, traits, RBIR_TRAITS, RBIR_WORDS, words);
        for (int word = 0; word < RBIR_WORDS; word++) {
            uint16_t sum = 0; /* eight outputs fit */

            for (int row = 0; row < RBIR_PRODUCT_ROWS; row++)
                sum += words[row * RBIR_WORDS + word];
            totals[word] += sum;
        }
    }
    for (int word = 0; word < RBIR_WORDS; word++) {
        int32_t mean = totals[word] * 8 / RBIR_CELLS + WORD_FLOOR;

        roots[word] = (uint16_t)(mean < UINT16_MAX ? mean : UINT16_MAX);
    }
    RBIR_THIS_PATH(rbir_take_roots)(roots, RBIR_WORDS);
}

void RBIR_THIS_PATH(rbir_find_themes)(const rbir_photo_pyramid *pyramid, rbir_cells *cells,
                                      uint16_t shares[RBIR_THEMES]) {
    /* Of the rows that a layer takes at once, only the first is used. */
    uint16_t roots[RBIR_PRODUCT_ROWS * (RBIR_WORDS + RBIR_FINE_PATTERNS)] = {0};
    int16_t themes[RBIR_PRODUCT_ROWS * RBIR_THEMES];
    int mean = 0, deviation = 0, bottom;

    RBIR_THIS_PATH(rbir_measure_cells)(pyramid, cells);
    measure_words(cells, roots);
    RBIR_THIS_PATH(rbir_measure_fine_patterns)(pyramid, roots + RBIR_WORDS);
    apply(&rbir_to_themes, (int16_t *)roots, RBIR_WORDS + RBIR_FINE_PATTERNS, RBIR_THEMES, themes);

    /* Only the way that the themes differ from each other counts, and not by how much. */
    for (int i = 0; i < RBIR_THEMES; i++)
        mean += themes[i];
    mean /= RBIR_THEMES;
    for (int i = 0; i < RBIR_THEMES; i++)
        deviation += abs(themes[i] - mean);
    bottom = mean - deviation * DEPTH_IN_QUARTERS / (4 * RBIR_THEMES);
    for (int i = 0; i < RBIR_THEMES; i++)
        shares[i] = (uint16_t)(1 + (themes[i] > bottom ? themes[i] - bottom : 0));
}
