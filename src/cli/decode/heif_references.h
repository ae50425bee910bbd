/* Makes the HEIC files of iOS 18 fit for libheif before 1.18. */
#ifndef RBIR_CLI_DECODE_HEIF_REFERENCES_H
#define RBIR_CLI_DECODE_HEIF_REFERENCES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Rewrites the file in place, with its pixels as they were. Returns whether it had the need. */
bool decoder_simplify_references(uint8_t *bytes, size_t size);

#endif
