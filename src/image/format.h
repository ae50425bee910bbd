/* Tells image formats apart by their content. */
#ifndef RBIR_IMAGE_FORMAT_H
#define RBIR_IMAGE_FORMAT_H

#include "image/decoding.h"

/* Finds the format and runs its decoder. */
rbir_status rbir_decode(rbir_decoding *decoding);

#endif
