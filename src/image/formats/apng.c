/* Animated PNG. libpng knows nothing of it, so each frame is given to it as a file of its own. */
#include <png.h>

#include "image/formats/decoders.h"
#include "image/formats/png_chunks.h"

#define CONTROL_BYTES 26
#define SEQUENCE_BYTES 4
#define SIZE_OFFSET 16 /* of the width and the height in a file */

typedef struct apng_reader {
    rbir_png_stream stream;
    size_t at; /* where the next frame's chunks start */
} apng_reader;

static bool is_frame_data(const rbir_png_chunk *chunk) {
    return rbir_is_png_chunk(chunk, "IDAT") || rbir_is_png_chunk(chunk, "fdAT");
}

/* The image that other viewers show counts as a frame, also where the animation leaves it out. */
static rbir_status count_frames(rbir_decoding *decoding, int32_t *count) {
    size_t at = RBIR_PNG_SIGNATURE_BYTES;
    int64_t announced = 0;
    int64_t controls = 0;
    bool has_pixels = false;
    rbir_status status = RBIR_OK;
    rbir_png_chunk chunk;

    *count = 1;
    while (status == RBIR_OK && rbir_next_png_chunk(decoding->reading, &at, &chunk) &&
           !rbir_is_png_chunk(&chunk, "IEND") && (announced > 0 || !has_pixels)) {
        if (rbir_is_png_chunk(&chunk, "acTL") && chunk.data.size >= 4 && !has_pixels)
            announced = png_get_uint_32(chunk.data.bytes);
        has_pixels |= rbir_is_png_chunk(&chunk, "IDAT");
        if (rbir_is_png_chunk(&chunk, "fcTL")) {
            controls++;
            *count += has_pixels;
        }
        status = rbir_poll(decoding);
    }
    return status == RBIR_OK && controls < announced ? rbir_fail_cut_short(decoding) : status;
}

static rbir_status open_frames(rbir_decoding *decoding, void **state, int32_t *count) {
    apng_reader *reader = *state = calloc(1, sizeof *reader);

    if (!reader)
        return rbir_fail_no_memory(decoding);

    rbir_status status = rbir_make_png_stream(decoding, &reader->stream, NULL);

    if (status != RBIR_OK)
        return status;
    reader->at = RBIR_PNG_SIGNATURE_BYTES;
    return count_frames(decoding, count);
}

static rbir_status read_control(rbir_decoding *decoding, rbir_span control, rbir_frame *frame) {
    if (control.size < CONTROL_BYTES)
        return rbir_fail_damaged(decoding, "fcTL: too short");

    int64_t width = png_get_uint_32(control.bytes + 4);
    int64_t height = png_get_uint_32(control.bytes + 8);
    int64_t left = png_get_uint_32(control.bytes + 12);
    int64_t top = png_get_uint_32(control.bytes + 16);
    int32_t numerator = png_get_uint_16(control.bytes + 20);
    int32_t denominator = png_get_uint_16(control.bytes + 22);
    uint8_t disposal = control.bytes[24];

    if (left + width > decoding->screen->width || top + height > decoding->screen->height)
        return rbir_fail_damaged(decoding, "a frame lies outside the image");
    *frame = (rbir_frame){
        .box = {(int32_t)left, (int32_t)top, (int32_t)(left + width), (int32_t)(top + height)},
        .blends = control.bytes[25] != 0,
        .disposal = disposal == 1   ? RBIR_DISPOSE_CLEAR
                    : disposal == 2 ? RBIR_DISPOSE_RESTORE
                                    : RBIR_DISPOSE_NOT,
        .milliseconds = 1000 * numerator / (denominator ? denominator : 100)};
    return RBIR_OK;
}

/* Gives the frame's control, if it has one, and where its chunks end. */
static rbir_status find_frame(rbir_decoding *decoding, size_t *at, rbir_frame *frame) {
    rbir_status status = RBIR_OK;
    bool has_control = false;
    bool has_data = false;
    rbir_png_chunk chunk;

    for (size_t next = *at;
         status == RBIR_OK && rbir_next_png_chunk(decoding->reading, &next, &chunk); *at = next) {
        bool is_control = rbir_is_png_chunk(&chunk, "fcTL");

        if (rbir_is_png_chunk(&chunk, "IEND") || (is_control && (has_control || has_data)))
            break;
        has_control |= is_control;
        has_data |= is_frame_data(&chunk);
        status = chunk.is_cut_short ? rbir_fail_cut_short(decoding)
                 : is_control       ? read_control(decoding, chunk.data, frame)
                                    : rbir_poll(decoding);
    }
    return status;
}

/* Joins the data between two offsets into one IDAT chunk, whose CRC is left wrong. */
static rbir_span join_data(const rbir_reading *reading, size_t at, size_t end, uint8_t *joined) {
    size_t size = RBIR_PNG_CHUNK_HEADER_BYTES;
    rbir_png_chunk chunk;

    while (at < end && rbir_next_png_chunk(reading, &at, &chunk)) {
        size_t skipped = rbir_is_png_chunk(&chunk, "fdAT") ? SEQUENCE_BYTES : 0;

        if (is_frame_data(&chunk) && chunk.data.size > skipped) {
            memcpy(joined + size, chunk.data.bytes + skipped, chunk.data.size - skipped);
            size += chunk.data.size - skipped;
        }
    }
    png_save_uint_32(joined, (png_uint_32)(size - RBIR_PNG_CHUNK_HEADER_BYTES));
    memcpy(joined + 4, (uint8_t[]){'I', 'D', 'A', 'T'}, 4);
    return (rbir_span){joined, size + RBIR_PNG_CRC_BYTES};
}

static rbir_status decode_next(rbir_decoding *decoding) {
    apng_reader *reader = decoding->frame_state;
    rbir_screen *screen = decoding->screen;
    rbir_frame frame = {.box = {0, 0, screen->width, screen->height},
                        .disposal = RBIR_DISPOSE_CLEAR};
    size_t start = reader->at;
    rbir_status status = find_frame(decoding, &reader->at, &frame);

    if (status != RBIR_OK)
        return status;

    uint8_t *joined =
        calloc(1, reader->at - start + RBIR_PNG_CHUNK_HEADER_BYTES + RBIR_PNG_CRC_BYTES);

    if (!joined)
        return rbir_fail_no_memory(decoding);
    png_save_uint_32(reader->stream.head + SIZE_OFFSET, frame.box.right - frame.box.left);
    png_save_uint_32(reader->stream.head + SIZE_OFFSET + 4, frame.box.bottom - frame.box.top);
    reader->stream.tail = join_data(decoding->reading, start, reader->at, joined);
    rbir_begin_frame(screen, frame);
    status = rbir_decode_png_stream(decoding, &reader->stream);
    free(joined);
    return status;
}

static void close_frames(void *state) {
    apng_reader *reader = state;

    free(reader->stream.head);
    free(reader);
}

const rbir_frame_decoder rbir_png_frames = {true, open_frames, decode_next, close_frames};
