/* The blocks of 8 x 8 pixels in which a JPEG stores its luma, as they lie in the upright image. */
#ifndef RBIR_IMAGE_BLOCKS_H
#define RBIR_IMAGE_BLOCKS_H

#include "image/reading.h"

#define RBIR_BLOCK_SIDE 8
#define RBIR_BLOCK_AREA (RBIR_BLOCK_SIDE * RBIR_BLOCK_SIDE)

typedef struct rbir_blocks {
    int32_t left, top; /* of the first, which may jut out of the image */
    int32_t across, down;
    float steps[RBIR_BLOCK_AREA]; /* of the quantizer; zeros if the header names none */
    /* The coefficients in those steps, block by block, or NULL. The caller frees them. */
    int16_t *values;
} rbir_blocks;

/* Without values, for a raster of the whole image. One of another size has no steps. */
rbir_blocks rbir_blocks_of(const rbir_reading *reading, const rbir_raster *raster);

/* Adds the values, unless the file stores no luma in blocks of these steps. */
rbir_status rbir_read_blocks(rbir_reading *reading, rbir_blocks *blocks);

/* For the decoder: takes a row of blocks as the file has it. */
void rbir_store_blocks(rbir_blocks *blocks, int orientation, int32_t row, const int16_t *values);

#endif
