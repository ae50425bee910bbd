/*
 * A picture's mean colors in a grid of cells. Files that hold the same picture have nearly equal
 * mosaics, so only such files need to be compared.
 */
#ifndef RBIR_COMPARE_MOSAIC_H
#define RBIR_COMPARE_MOSAIC_H

#include <stdbool.h>

#include "image/picture.h"

#define RBIR_MOSAIC_SIDE 8
#define RBIR_MOSAIC_CELLS (RBIR_MOSAIC_SIDE * RBIR_MOSAIC_SIDE)

/* JPEG's Y, then Cb, then Cr, each row by row. The client's table stores these bytes. */
#define RBIR_MOSAIC_BYTES (3 * RBIR_MOSAIC_CELLS)

/* In levels. Nearly all copies are within 3, but one that has lost its color profile is not. */
#define RBIR_MOSAIC_RADIUS 12

void rbir_make_mosaic(const rbir_picture *picture, uint8_t *mosaic);

/* Whether they may be of the same picture. */
bool rbir_mosaics_are_near(const uint8_t *a, const uint8_t *b);

#endif
