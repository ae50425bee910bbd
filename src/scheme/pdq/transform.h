/* PDQ's steps from a gray image to its cosine transform, and from that to bits. */
#ifndef RBIR_SCHEME_PDQ_TRANSFORM_H
#define RBIR_SCHEME_PDQ_TRANSFORM_H

#include "base/vector.h"
#include "image/reading.h"

/* An image with a longer side is sampled on a square grid of this many points a side. */
#define RBIR_PDQ_GRID 512
/* It is blurred and shrunk to this many cells a side, whose lowest frequencies give the bits. */
#define RBIR_PDQ_CELLS 64
#define RBIR_PDQ_FREQUENCIES 16
#define RBIR_PDQ_TERMS (RBIR_PDQ_FREQUENCIES * RBIR_PDQ_FREQUENCIES)

/* Frequencies 1 to 16 over the cells, with this value for 1. */
#define RBIR_PDQ_COSINE_ONE (1 << 20)
typedef struct rbir_pdq_cosines {
    int32_t of_cell[RBIR_PDQ_CELLS][RBIR_PDQ_FREQUENCIES];
} rbir_pdq_cosines;

/* Gives the terms by vertical and then horizontal frequency, and returns the quality. */
RBIR_DECLARE_KERNEL(int, rbir_pdq_transform, const rbir_raster *gray,
                    const rbir_pdq_cosines *cosines, int32_t *terms);

/* A bit for each term that is above the median. The last term's comes first. */
RBIR_DECLARE_KERNEL(void, rbir_pdq_take_bits, const int32_t *terms, uint8_t *hash);

#endif
