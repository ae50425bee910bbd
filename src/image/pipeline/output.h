/* Makes what the caller wants of a decoded image: opaque, in sRGB and upright. */
#ifndef RBIR_IMAGE_OUTPUT_H
#define RBIR_IMAGE_OUTPUT_H

#include "image/pipeline/decoding.h"

/* Runs a decoder, then fills the decoding's picture and its raster, as far as it has them. */
rbir_status rbir_run_decoder(rbir_decoding *decoding, rbir_status (*decode)(rbir_decoding *));

#endif
