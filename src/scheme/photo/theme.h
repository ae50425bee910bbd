/*
 * Themes: trained mixtures of what a picture's cells and fine patterns hold.
 *
 * Two layers turn each cell's measures into how strongly it shows each of a set of words, such as
 * smooth blue near the top. A third mixes the words' means over the picture, and its patterns, into
 * themes. Training brought the themes of pictures of one subject together.
 */
#ifndef RBIR_SCHEME_PHOTO_THEME_H
#define RBIR_SCHEME_PHOTO_THEME_H

#include "scheme/photo/cells.h"
#include "scheme/photo/patterns.h"

#define RBIR_TRAITS 96
#define RBIR_WORDS 128
#define RBIR_THEMES 64

/* Sets of neighbors, with a set and its mirror image taken as one: 144 lighter and 144 darker. */
#define RBIR_FINE_PATTERNS 288

/* An output is (bias + the sum of input x weight) >> shift, kept within 0 to 8191. */
typedef struct rbir_theme_layer {
    int shift;
    const int16_t *weights; /* [inputs / 2][outputs][2], within +-1023 so that no sum overflows */
    const int32_t *biases;
} rbir_theme_layer;

extern const rbir_theme_layer rbir_to_traits; /* from a cell's measures */
extern const rbir_theme_layer rbir_to_words;  /* from a cell's traits */
extern const rbir_theme_layer rbir_to_themes; /* from the roots of the words and fine patterns */

/* The square roots of the counts of patterns at the finest level. */
RBIR_DECLARE_KERNEL(void, rbir_measure_fine_patterns, const rbir_photo_pyramid *pyramid,
                    uint16_t roots[RBIR_FINE_PATTERNS]);

/* Every share is above zero. The cells are scratch space. */
RBIR_DECLARE_KERNEL(void, rbir_find_themes, const rbir_photo_pyramid *pyramid, rbir_cells *cells,
                    uint16_t shares[RBIR_THEMES]);

#endif
