/* What the tags of a TIFF page say of its pixels. */
#ifndef RBIR_IMAGE_TIFF_TAGS_H
#define RBIR_IMAGE_TIFF_TAGS_H

#include <tiffio.h>

#include "image/pipeline/decoding.h"
#include "image/formats/tiff_rows.h"

/* Fills a zeroed layout and the decoder's part of the decoding, or names what is not supported. */
rbir_status rbir_read_tiff_tags(rbir_decoding *decoding, TIFF *tiff, rbir_tiff_layout *layout);

#endif
