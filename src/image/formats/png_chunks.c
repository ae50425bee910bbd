/* Walks the chunks of a PNG file, and picks those that libpng gets to see. */
#include "image/formats/png_chunks.h"

#include <png.h>

#define COLOR_TYPE_OFFSET 25
#define LEAST_PROFILE_CHUNK_BYTES 92 /* libpng passes over a shorter one */

bool rbir_next_png_chunk(const rbir_reading *reading, size_t *at, rbir_png_chunk *chunk) {
    if (*at + RBIR_PNG_CHUNK_HEADER_BYTES > reading->size)
        return false;

    const uint8_t *start = reading->bytes + *at;
    size_t left = reading->size - *at - RBIR_PNG_CHUNK_HEADER_BYTES;
    size_t length = png_get_uint_32(start);
    size_t rest = length + RBIR_PNG_CRC_BYTES < left ? length + RBIR_PNG_CRC_BYTES : left;

    *chunk = (rbir_png_chunk){
        .name = start + 4,
        .data = {start + RBIR_PNG_CHUNK_HEADER_BYTES, length < left ? length : left},
        .whole = {start, RBIR_PNG_CHUNK_HEADER_BYTES + rest},
        .is_cut_short = length > left};
    *at += chunk->whole.size;
    return true;
}

static bool is_ancillary(const rbir_png_chunk *chunk) {
    for (int i = 0; i < 4; i++)
        if ((chunk->name[i] | 0x20) < 'a' || (chunk->name[i] | 0x20) > 'z')
            return false;
    return chunk->name[0] >= 'a';
}

/* A chunk that is critical and unknown, or has no proper name, is shown too: libpng refuses it. */
static bool is_shown(const rbir_png_stream *stream, const rbir_png_chunk *chunk) {
    if (rbir_is_png_chunk(chunk, "PLTE") && stream->head_size >= RBIR_PNG_START_BYTES)
        return stream->head[COLOR_TYPE_OFFSET] == PNG_COLOR_TYPE_PALETTE;
    return rbir_is_png_chunk(chunk, "tRNS") || !is_ancillary(chunk);
}

static rbir_status append(rbir_decoding *decoding, rbir_png_stream *stream, size_t *capacity,
                          rbir_span part) {
    if (stream->head_size + part.size > *capacity) {
        size_t larger = 2 * stream->head_size + part.size + RBIR_PNG_START_BYTES;
        uint8_t *head = realloc(stream->head, larger);

        if (!head)
            return rbir_fail_no_memory(decoding);
        stream->head = head;
        *capacity = larger;
    }
    memcpy(stream->head + stream->head_size, part.bytes, part.size);
    stream->head_size += part.size;
    return RBIR_OK;
}

rbir_status rbir_make_png_stream(rbir_decoding *decoding, rbir_png_stream *stream,
                                 rbir_status (*take_profile)(rbir_decoding *,
                                                             const rbir_png_stream *,
                                                             rbir_span chunk)) {
    const rbir_reading *reading = decoding->reading;
    size_t at = RBIR_PNG_SIGNATURE_BYTES;
    size_t capacity = 0;
    bool takes_profiles = take_profile;
    rbir_png_chunk chunk;

    if (reading->size < at)
        return rbir_fail_cut_short(decoding);

    rbir_status status = append(decoding, stream, &capacity, (rbir_span){reading->bytes, at});

    while (status == RBIR_OK && rbir_next_png_chunk(reading, &at, &chunk)) {
        if (rbir_is_png_chunk(&chunk, "IDAT")) {
            stream->tail =
                (rbir_span){chunk.whole.bytes, reading->bytes + reading->size - chunk.whole.bytes};
            break;
        }
        if (is_shown(stream, &chunk)) {
            status = append(decoding, stream, &capacity, chunk.whole);
        } else if (rbir_is_png_chunk(&chunk, "iCCP") && takes_profiles &&
                   chunk.data.size >= LEAST_PROFILE_CHUNK_BYTES &&
                   stream->head_size >= RBIR_PNG_START_BYTES) {
            /* Of several profiles the last counts, but a bad one spoils them all. */
            status = take_profile(decoding, stream, chunk.whole);
            takes_profiles = decoding->profile;
        }
        takes_profiles &= !rbir_is_png_chunk(&chunk, "PLTE");
        if (status == RBIR_OK)
            status = rbir_poll(decoding);
    }
    return status;
}

rbir_status rbir_find_png_exif(rbir_decoding *decoding) {
    size_t at = RBIR_PNG_SIGNATURE_BYTES;
    rbir_status status = RBIR_OK;
    rbir_png_chunk chunk;

    while (status == RBIR_OK && rbir_next_png_chunk(decoding->reading, &at, &chunk) &&
           !chunk.is_cut_short && !rbir_is_png_chunk(&chunk, "IEND")) {
        if (rbir_is_png_chunk(&chunk, "eXIf")) {
            decoding->exif = chunk.data;
            break;
        }
        status = rbir_poll(decoding);
    }
    return status;
}
