/* From the colors of a file to sRGB. */
#ifndef RBIR_IMAGE_PROFILE_H
#define RBIR_IMAGE_PROFILE_H

#include "image/pipeline/decoding.h"

/*
 * Sets the decoding's transform, which lasts until the thread's next call. A profile that is
 * damaged, or made for another kind of image, counts as missing.
 */
rbir_status rbir_find_transform(rbir_decoding *decoding);

/* Converts in place what rbir_round_canvas gave, in planes that lie `pixels` bytes apart. */
rbir_status rbir_convert_to_srgb(rbir_decoding *decoding, uint8_t *planes, size_t pixels);

#endif
