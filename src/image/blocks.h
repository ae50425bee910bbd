/* The blocks of 8 x 8 samples in which a JPEG stores a channel, as they lie in the upright image.
 */
#ifndef RBIR_IMAGE_BLOCKS_H
#define RBIR_IMAGE_BLOCKS_H

#include "image/reading.h"

#define RBIR_BLOCK_SIDE 8
#define RBIR_BLOCK_AREA (RBIR_BLOCK_SIDE * RBIR_BLOCK_SIDE)

typedef enum rbir_channel { RBIR_Y, RBIR_CB, RBIR_CR, RBIR_CHANNELS } rbir_channel;

typedef struct rbir_blocks {
    rbir_channel channel;
    int32_t span[2];   /* pixels to a sample, across and down: 1, 2 or 4 */
    int32_t left, top; /* of the first, which may jut out of the image */
    int32_t across, down;
    float steps[RBIR_BLOCK_AREA]; /* of the quantizer; zeros if the header names none */
    /* The coefficients in those steps, block by block, or NULL. */
    int16_t *values;
} rbir_blocks;

/* The luma without values, for a raster of the whole image. One of another size has no steps. */
rbir_blocks rbir_blocks_of(const rbir_reading *reading, const rbir_raster *raster);

/*
 * Takes each channel as rbir_blocks_of gives it. Replaces those that the file stores as such
 * blocks, and gives them values. Free those whatever the status.
 */
rbir_status rbir_read_blocks(rbir_reading *reading, rbir_blocks blocks[RBIR_CHANNELS]);
void rbir_free_blocks(rbir_blocks blocks[RBIR_CHANNELS]);

/* For the decoder. These take spans, steps and rows as the file has them. */
void rbir_lay_blocks(rbir_blocks *blocks, const rbir_reading *reading, const int32_t span[2],
                     const uint16_t *steps);
void rbir_store_blocks(rbir_blocks *blocks, int orientation, int32_t row, const int16_t *values);

#endif
