/* Tells image formats apart by their content. */
#ifndef RBIR_IMAGE_FORMAT_H
#define RBIR_IMAGE_FORMAT_H

#include "image/formats/decoders.h"

/* Finds the format and runs its decoder. */
rbir_status rbir_decode(rbir_decoding *decoding);

/* NULL for a format that has one frame. */
const rbir_frame_decoder *rbir_frame_decoder_of(const rbir_reading *reading);

#endif
