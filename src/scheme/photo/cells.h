/* A picture as a grid of cells, each with measures of the texture and color in and around it. */
#ifndef RBIR_SCHEME_PHOTO_CELLS_H
#define RBIR_SCHEME_PHOTO_CELLS_H

#include "scheme/photo/pyramid.h"

#define RBIR_GRID 16
#define RBIR_CELLS (RBIR_GRID * RBIR_GRID)
#define RBIR_CELL_MEASURES 72

/* Measures from 0 to 255. Mirroring a picture only moves its cells. */
typedef struct rbir_cells {
    int16_t measures[RBIR_CELLS][RBIR_CELL_MEASURES];
} rbir_cells;

RBIR_DECLARE_KERNEL(void, rbir_measure_cells, const rbir_photo_pyramid *pyramid, rbir_cells *cells);

#endif
