/* Writes a thumbnail. */
#ifndef RBIR_IMAGE_THUMBNAIL_H
#define RBIR_IMAGE_THUMBNAIL_H

#include "image/reading.h"

/* Takes an RGB raster. Returns false if memory ran out. */
bool rbir_encode_thumbnail(const rbir_raster *raster, rbir_thumbnail *thumbnail);

#endif
