/* GIF, through giflib, one row at a time. */
#include <string.h>

#include <gif_lib.h>

#include "image/formats/decoders.h"

#define CHANNELS 4

typedef struct gif_reader {
    rbir_decoding *decoding;
    rbir_status status; /* why the library got no more bytes */
    GifFileType *gif;
    size_t position;
    GraphicsControlBlock control; /* of the frame at hand */
    uint8_t palette[256][CHANNELS];
    uint8_t *row;
} gif_reader;

static int read_bytes(GifFileType *gif, GifByteType *bytes, int count) {
    gif_reader *reader = gif->UserData;
    const rbir_reading *reading = reader->decoding->reading;

    if (reader->status == RBIR_OK)
        reader->status = (size_t)count > reading->size - reader->position
                             ? rbir_fail_cut_short(reader->decoding)
                             : rbir_poll(reader->decoding);
    if (reader->status != RBIR_OK)
        return 0;
    memcpy(bytes, reading->bytes + reader->position, count);
    reader->position += count;
    return count;
}

static rbir_status library_fault(gif_reader *reader, int code) {
    const char *cause = GifErrorString(code);

    if (reader->status != RBIR_OK)
        return reader->status;
    if (code == D_GIF_ERR_NOT_ENOUGH_MEM)
        return rbir_fail_no_memory(reader->decoding);
    if (code == D_GIF_ERR_EOF_TOO_SOON)
        return rbir_fail_cut_short(reader->decoding);
    return rbir_fail_damaged(reader->decoding, cause ? cause : "its header is malformed");
}

static bool read_extension(gif_reader *reader) {
    int kind;
    GifByteType *block;
    GraphicsControlBlock control;

    if (!DGifGetExtension(reader->gif, &kind, &block))
        return false;
    if (kind == GRAPHICS_EXT_FUNC_CODE && block &&
        DGifExtensionToGCB(block[0], block + 1, &control))
        reader->control = control;
    while (block)
        if (!DGifGetExtensionNext(reader->gif, &block))
            return false;
    return true;
}

static rbir_status find_frame(gif_reader *reader) {
    GifRecordType record;

    reader->control = (GraphicsControlBlock){.TransparentColor = NO_TRANSPARENT_COLOR};
    while (DGifGetRecordType(reader->gif, &record)) {
        if (record == TERMINATE_RECORD_TYPE)
            return rbir_fail_damaged(reader->decoding, "it has no frame");
        if (record == IMAGE_DESC_RECORD_TYPE && DGifGetImageHeader(reader->gif))
            return RBIR_OK;
        if (record != EXTENSION_RECORD_TYPE || !read_extension(reader))
            break;
    }
    return library_fault(reader, reader->gif->Error);
}

/* An index past the end of the file's colors is black. */
static void make_palette(gif_reader *reader, const ColorMapObject *map) {
    for (int i = 0; i < 256; i++) {
        GifColorType color = i < map->ColorCount ? map->Colors[i] : (GifColorType){0};
        const uint8_t pixel[CHANNELS] = {color.Red, color.Green, color.Blue,
                                         i == reader->control.TransparentColor ? 0 : 255};

        memcpy(reader->palette[i], pixel, CHANNELS);
    }
}

/* Reads the frame's rows start, start + step, and so on. */
static rbir_status read_pass(gif_reader *reader, int32_t start, int32_t step) {
    const GifImageDesc *frame = &reader->gif->Image;
    uint8_t *indexes = reader->row + (size_t)frame->Width * CHANNELS;
    int32_t rows = (frame->Height - start + step - 1) / step;
    rbir_layer layer;
    rbir_status status = rbir_open_pixel_layer(&layer, reader->decoding,
                                               rbir_pixel_grid(frame->Left, 1, frame->Width),
                                               rbir_pixel_grid(frame->Top + start, step, rows));

    for (int32_t row = 0; row < rows && status == RBIR_OK; row++) {
        if (!DGifGetLine(reader->gif, indexes, frame->Width)) {
            status = library_fault(reader, reader->gif->Error);
            break;
        }
        for (size_t x = 0; x < (size_t)frame->Width; x++)
            memcpy(reader->row + x * CHANNELS, reader->palette[indexes[x]], CHANNELS);
        status = rbir_add_pixels(&layer, reader->row, CHANNELS);
    }
    rbir_close_layer(&layer);
    return status;
}

static rbir_status read_frame(gif_reader *reader) {
    static const int32_t passes[][2] = {{0, 8}, {4, 8}, {2, 4}, {1, 2}};
    rbir_decoding *decoding = reader->decoding;
    const GifImageDesc *frame = &reader->gif->Image;
    const ColorMapObject *map = frame->ColorMap ? frame->ColorMap : reader->gif->SColorMap;

    if (!map)
        return rbir_fail_damaged(decoding, "it has no colors");
    if (frame->Width < 1 || frame->Height < 1)
        return rbir_fail_damaged(decoding, "it has no pixels");
    make_palette(reader, map);

    /* As in browsers, the image grows to hold its first frame, and is transparent around it. */
    int32_t width = rbir_max(reader->gif->SWidth, frame->Left + frame->Width);
    int32_t height = rbir_max(reader->gif->SHeight, frame->Top + frame->Height);
    bool is_opaque = reader->control.TransparentColor == NO_TRANSPARENT_COLOR &&
                     frame->Width == width && frame->Height == height;

    decoding->model = is_opaque ? RBIR_MODEL_RGB : RBIR_MODEL_RGBA;

    rbir_status status = rbir_begin_pixels(decoding, width, height, 0);

    if (status != RBIR_OK)
        return status;
    free(reader->row);
    reader->row = calloc(frame->Width, CHANNELS + 1);
    if (!reader->row)
        return rbir_fail_no_memory(decoding);
    if (!frame->Interlace)
        return read_pass(reader, 0, 1);
    for (size_t pass = 0; pass < sizeof passes / sizeof passes[0] && status == RBIR_OK; pass++)
        status = read_pass(reader, passes[pass][0], passes[pass][1]);
    return status;
}

static rbir_status open_file(gif_reader *reader, rbir_decoding *decoding) {
    int code = 0;

    *reader = (gif_reader){.decoding = decoding};
    reader->gif = DGifOpen(reader, read_bytes, &code);
    return reader->gif ? RBIR_OK : library_fault(reader, code);
}

static void close_file(gif_reader *reader) {
    int code;

    free(reader->row);
    if (reader->gif)
        DGifCloseFile(reader->gif, &code);
}

rbir_status rbir_decode_gif(rbir_decoding *decoding) {
    gif_reader reader;
    rbir_status status = open_file(&reader, decoding);

    if (status == RBIR_OK)
        status = find_frame(&reader);
    if (status == RBIR_OK)
        status = read_frame(&reader);
    close_file(&reader);
    return status;
}

/*
 * Passes over the extensions before the next frame, without reading them, to see if there is one.
 * Some writers leave zeros after a frame, or leave out the end marker.
 */
static bool has_another_frame(gif_reader *reader) {
    const rbir_reading *reading = reader->decoding->reading;

    while (reader->position < reading->size && reading->bytes[reader->position] == 0)
        reader->position++;

    size_t at = reader->position;

    while (at < reading->size && reading->bytes[at] == '!') {
        for (at += 2; at < reading->size && reading->bytes[at] > 0;)
            at += 1 + reading->bytes[at];
        at++;
    }
    return at < reading->size ? reading->bytes[at] != ';' : at > reader->position;
}

static rbir_status skip_frame(gif_reader *reader) {
    rbir_status status = find_frame(reader);
    GifByteType *block;

    while (status == RBIR_OK) {
        if (!DGifGetCodeNext(reader->gif, &block))
            return library_fault(reader, reader->gif->Error);
        if (!block)
            break;
    }
    return status;
}

static rbir_status open_frames(rbir_decoding *decoding, void **state, int32_t *count) {
    gif_reader ahead;
    rbir_status status = open_file(&ahead, decoding);

    for (*count = 0; status == RBIR_OK && *count <= RBIR_MAX_FRAMES && has_another_frame(&ahead);
         ++*count)
        status = skip_frame(&ahead);
    close_file(&ahead);
    if (status != RBIR_OK)
        return status;
    *state = malloc(sizeof(gif_reader));
    return *state ? open_file(*state, decoding) : rbir_fail_no_memory(decoding);
}

static rbir_status decode_next(rbir_decoding *decoding) {
    gif_reader *reader = decoding->frame_state;
    const GifImageDesc *frame = &reader->gif->Image;

    reader->decoding = decoding;

    rbir_status status =
        has_another_frame(reader) ? find_frame(reader) : rbir_fail_cut_short(decoding);
    int disposal = reader->control.DisposalMode;

    if (status != RBIR_OK)
        return status;
    rbir_begin_frame(decoding->screen,
                     (rbir_frame){.box = {frame->Left, frame->Top, frame->Left + frame->Width,
                                          frame->Top + frame->Height},
                                  .blends = true,
                                  .disposal = disposal == DISPOSE_BACKGROUND ? RBIR_DISPOSE_CLEAR
                                              : disposal == DISPOSE_PREVIOUS ? RBIR_DISPOSE_RESTORE
                                                                             : RBIR_DISPOSE_NOT,
                                  .milliseconds = 10 * reader->control.DelayTime});
    return read_frame(reader);
}

static void close_frames(void *state) {
    close_file(state);
    free(state);
}

const rbir_frame_decoder rbir_gif_frames = {true, open_frames, decode_next, close_frames};
