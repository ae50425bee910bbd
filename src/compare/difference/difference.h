/* Measures how the pictures of a pair differ, one tile at a time. */
#ifndef RBIR_COMPARE_DIFFERENCE_H
#define RBIR_COMPARE_DIFFERENCE_H

#include "base/vector.h"
#include "compare/pixels/pair.h"

#define RBIR_CELL_SIDE 8
#define RBIR_TILE_SIDE 112

/* With a margin of a cell all round, for the filters. */
#define RBIR_TILE_STRIDE (RBIR_TILE_SIDE + 2 * RBIR_CELL_SIDE)
#define RBIR_TILE_SAMPLES (RBIR_TILE_STRIDE * RBIR_TILE_STRIDE)

/*
 * A square of pixels, in levels of 255. Luma is smoothed by a Gaussian of 1 pixel and chroma by one
 * of 2, which leaves a digit's strokes and takes away most of a codec's noise.
 */
typedef struct rbir_cell {
    float peak[2];      /* the greatest difference, in luma and in chroma */
    float contrast[2];  /* the range of the pictures' mean, likewise */
    float offset[3];    /* the mean difference in Y, Cb and Cr */
    float clipped;      /* how many pixels have a channel at 0 or 255 */
    float grain[2];     /* the mean square of the luma that smoothing took from each picture */
    float shared_grain; /* the mean product of the two */
} rbir_cell;

static inline int32_t rbir_cells_along(int32_t pixels) {
    return (pixels + RBIR_CELL_SIDE - 1) / RBIR_CELL_SIDE;
}

/* Sums of products for a least-squares fit. The last index stands for the difference. */
typedef struct rbir_moments {
    double sums[RBIR_TERMS + 1][RBIR_TERMS + 1]; /* the lower triangle */
    double count;
} rbir_moments;

/* Must be zeroed before its first use. */
typedef struct rbir_tile_workspace {
    _Alignas(64) float planes[9][RBIR_TILE_SAMPLES];
} rbir_tile_workspace;

/* Adds the tile with this top left corner. */
RBIR_DECLARE_KERNEL(void, rbir_add_moments, const rbir_pair *pair, int32_t left, int32_t top,
                    rbir_tile_workspace *workspace, rbir_moments *moments);

/* Fills in the tile's part of the cells, which cover the pair row by row. Returns the top peak. */
RBIR_DECLARE_KERNEL(float, rbir_measure_differences, const rbir_pair *pair, int32_t left,
                    int32_t top, const rbir_resampling *resampling, rbir_tile_workspace *workspace,
                    rbir_cell *cells);

#endif
