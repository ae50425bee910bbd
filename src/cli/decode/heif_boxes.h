/* What older releases of libheif cannot do with the boxes of a HEIC file. */
#ifndef RBIR_CLI_DECODE_HEIF_BOXES_H
#define RBIR_CLI_DECODE_HEIF_BOXES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether the container says nothing of how its images are turned or mirrored. */
bool decoder_lacks_turns(uint8_t *bytes, size_t size);

/* Rewrites a file of iOS 18 in place, with its pixels as they were. Returns whether it had to. */
bool decoder_simplify_references(uint8_t *bytes, size_t size);

#endif
