/* A copy too small to read fits every page of one layout, so agreeing with it proves nothing. */
#ifndef RBIR_COMPARE_LEGIBILITY_H
#define RBIR_COMPARE_LEGIBILITY_H

#include "base/vector.h"
#include "image/image.h"

/*
 * For print on a plain ground, the share of its finer strokes' variation that shrinking has kept:
 * about 0.5 for type that has come down to 8 pixels. For other pictures, 1.
 */
RBIR_DECLARE_KERNEL(float, rbir_print_kept, const rbir_raster *source, const rbir_raster *shrunk);

#endif
