/* What regions are extracted for, and the size that an image is read at for each purpose. */
#ifndef RBIR_REGIONS_PURPOSE_H
#define RBIR_REGIONS_PURPOSE_H

#include "image/image.h"

typedef enum rbir_region_purpose { RBIR_REGIONS_TO_STORE, RBIR_REGIONS_TO_ASK } rbir_region_purpose;

/* The most entries that extraction gives for each purpose. */
#define RBIR_STORED_ENTRIES 264
#define RBIR_ASKED_ENTRIES 1600

typedef struct rbir_raster_size {
    int32_t width, height;
} rbir_raster_size;

/* The size to read a frame of this many pixels at. A small frame is enlarged. */
rbir_raster_size rbir_region_raster_size(int32_t width, int32_t height,
                                         rbir_region_purpose purpose);

/* Each is a choose_size for a raster of RBIR_RASTER_GRAY and RBIR_DETAIL_FAST. */
void rbir_choose_size_to_store(rbir_raster *raster);
void rbir_choose_size_to_ask(rbir_raster *raster);

#endif
