/* A copy too small to read fits every page of one layout, so agreeing with it proves nothing. */
#ifndef RBIR_COMPARE_LEGIBILITY_H
#define RBIR_COMPARE_LEGIBILITY_H

#include "base/vector.h"
#include "compare/pixels/pair.h"

#define RBIR_PRINT_BLOCK_SIDE 16

/*
 * For print on a plain ground, the share of its finer strokes' variation that shrinking has kept:
 * about 0.5 for type that has come down to 8 pixels. For other pictures, 1.
 */
RBIR_DECLARE_KERNEL(float, rbir_print_kept, const rbir_raster *source, const rbir_raster *shrunk);

/* Of the blocks whose contrast is in hue alone. The caller zeroes it. */
typedef struct rbir_hue_survey {
    bool has_print;
    bool differs; /* in some pixel, by as much as another digit would */
} rbir_hue_survey;

/* Adds one row of blocks. */
RBIR_DECLARE_KERNEL(void, rbir_survey_hues, const rbir_pair *pair, int32_t top,
                    rbir_hue_survey *survey);

/* Whether nearly all of it is without texture, as the ground of print is. */
RBIR_DECLARE_KERNEL(bool, rbir_is_plain, const rbir_raster *raster);

#endif
