/*
 * The chunks of a PNG file. Versions of libpng differ on the chunks that are unknown, repeated or
 * out of place, so it is shown only those that the pixels need.
 */
#ifndef RBIR_IMAGE_PNG_CHUNKS_H
#define RBIR_IMAGE_PNG_CHUNKS_H

#include <string.h>

#include "image/pipeline/decoding.h"

#define RBIR_PNG_SIGNATURE_BYTES 8
#define RBIR_PNG_CHUNK_HEADER_BYTES 8
#define RBIR_PNG_CRC_BYTES 4
/* The signature and the chunk IHDR. */
#define RBIR_PNG_START_BYTES 33

typedef struct rbir_png_chunk {
    const uint8_t *name; /* four letters */
    rbir_span data;
    rbir_span whole; /* both of these and the CRC stop at the end of the file */
    bool is_cut_short;
} rbir_png_chunk;

/* Gives the chunk at an offset and moves the offset past it. Returns false at the end of the file.
 */
bool rbir_next_png_chunk(const rbir_reading *reading, size_t *at, rbir_png_chunk *chunk);

static inline bool rbir_is_png_chunk(const rbir_png_chunk *chunk, const char *name) {
    return memcmp(chunk->name, name, 4) == 0;
}

/* What libpng reads: one part, then the other. */
typedef struct rbir_png_stream {
    uint8_t *head; /* the signature, IHDR, and any PLTE and tRNS; the owner frees it */
    size_t head_size;
    rbir_span tail; /* from the first IDAT on */
} rbir_png_stream;

/* Fills a zeroed stream, and calls take_profile for each iCCP chunk that counts, unless NULL. */
rbir_status rbir_make_png_stream(rbir_decoding *decoding, rbir_png_stream *stream,
                                 rbir_status (*take_profile)(rbir_decoding *,
                                                             const rbir_png_stream *,
                                                             rbir_span chunk));

/* Sets the decoding's EXIF block, which may follow the pixels. */
rbir_status rbir_find_png_exif(rbir_decoding *decoding);

#endif
