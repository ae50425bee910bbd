/*
 * A picture's mean colors in a grid of cells. Files that hold the same picture have nearly equal
 * mosaics, so only such files need to be compared.
 */
#ifndef RBIR_COMPARE_MOSAIC_H
#define RBIR_COMPARE_MOSAIC_H

#include "image/picture.h"

#define RBIR_MOSAIC_SIDE 8
#define RBIR_MOSAIC_CELLS (RBIR_MOSAIC_SIDE * RBIR_MOSAIC_SIDE)

/* JPEG's Y, then Cb, then Cr, each row by row. The client's table stores these bytes. */
#define RBIR_MOSAIC_BYTES (3 * RBIR_MOSAIC_CELLS)

void rbir_make_mosaic(const rbir_picture *picture, uint8_t *mosaic);

#endif
