/* Bytes of an image file to upright sRGB pixels. */
#ifndef RBIR_IMAGE_IMAGE_H
#define RBIR_IMAGE_IMAGE_H

#include "image/reading.h"

/* Fills the second part of the reading, and checks the limits, without decoding a pixel. */
rbir_status rbir_read_header(rbir_reading *reading);

/* Reads the whole image, or with a region the part of it inside that box. */
rbir_status rbir_read_picture(rbir_reading *reading, const rbir_box *region, rbir_picture *picture);

/*
 * Makes an upright sRGB copy whose longer side is at most size, which must be positive. Also fills
 * the picture, unless NULL: for a small thumbnail it is the very one that rbir_read_picture gives.
 */
rbir_status rbir_read_thumbnail(rbir_reading *reading, int32_t size, rbir_thumbnail *thumbnail,
                                rbir_picture *picture);

/* Reads the whole image, or with a region the part of it inside that box. */
rbir_status rbir_read_raster(rbir_reading *reading, const rbir_box *region, rbir_raster *raster);

#endif
