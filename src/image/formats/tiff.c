/* TIFF, through libtiff: strips one row at a time, and tiles one row of tiles at a time. */
#include <errno.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include "image/formats/decoders.h"
#include "image/formats/tiff_pages.h"
#include "image/formats/tiff_tags.h"

typedef struct tiff_reader tiff_reader;

/* Each plane has a handle of its own, since one would start a strip anew whenever it came back. */
typedef struct tiff_handle {
    tiff_reader *reader;
    TIFF *tiff;
    uint64_t position;
} tiff_handle;

struct tiff_reader {
    rbir_decoding *decoding;
    rbir_tiff_page page;
    tiff_handle handles[RBIR_MAX_TIFF_PLANES];
    char complaint[100]; /* the library's first since this was cleared */
    jmp_buf *escape;     /* while a handle is being opened */

    rbir_tiff_layout layout;
    uint32_t height;
    uint32_t tile_width; /* 0 for strips */
    uint32_t band_rows;  /* those that are decoded at once */
    size_t row_bytes;    /* of one plane of the band */
    uint8_t *band;
    uint8_t *tile;
    uint8_t *scratch;
    rbir_layer layer;
};

static toff_t file_size(thandle_t data) {
    return ((tiff_handle *)data)->reader->decoding->reading->size;
}

static tmsize_t read_bytes(thandle_t data, void *bytes, tmsize_t count) {
    tiff_handle *handle = data;
    const rbir_reading *reading = handle->reader->decoding->reading;

    if (handle->position >= reading->size)
        return 0;
    if ((uint64_t)count > reading->size - handle->position)
        count = (tmsize_t)(reading->size - handle->position);
    memcpy(bytes, reading->bytes + handle->position, count);
    handle->position += count;
    return count;
}

static toff_t seek(thandle_t data, toff_t offset, int origin) {
    tiff_handle *handle = data;

    handle->position = offset + (origin == SEEK_CUR   ? handle->position
                                 : origin == SEEK_END ? file_size(data)
                                                      : 0);
    return handle->position;
}

/* The library then decodes from the file's own bytes, to which it never writes. */
static int map_file(thandle_t data, void **bytes, toff_t *size) {
    *bytes = (void *)((tiff_handle *)data)->reader->decoding->reading->bytes;
    *size = file_size(data);
    return 1;
}

static int close_file(thandle_t data) {
    (void)data;
    return 0;
}

__attribute__((format(printf, 4, 0))) static int
on_error(TIFF *tiff, void *data, const char *module, const char *format, va_list arguments) {
    tiff_reader *reader = data;

    (void)tiff;
    (void)module;
    /*
     * In version 4.5, a handle is corrupt once one of these two small lists has failed to
     * grow, and even closing it would crash. Its memory is given up instead.
     */
    if (reader->escape && errno == ENOMEM &&
        (strstr(format, "fields array") || strstr(format, "list of custom values")))
        longjmp(*reader->escape, 1);
    if (reader->complaint[0])
        return 1;
    (void)vsnprintf(reader->complaint, sizeof reader->complaint, format, arguments);
    /* The message goes into a database of any encoding. */
    for (char *letter = reader->complaint; *letter; letter++)
        if (*letter < ' ' || *letter > '~')
            *letter = ' ';
    return 1;
}

/* The fax and JPEG decoders make up what is missing, and only warn. Other warnings are harmless. */
__attribute__((format(printf, 4, 0))) static int
on_warning(TIFF *tiff, void *data, const char *module, const char *format, va_list arguments) {
    static const char *const grave[] = {"Premature EOF",         "remature end",
                                        "Huffman code",          "instead of RST",
                                        "smaller than expected", "Improper JPEG strip"};
    tiff_reader *reader = data;

    if (reader->complaint[0])
        return 1;
    on_error(tiff, data, module, format, arguments);
    for (size_t i = 0; i < sizeof grave / sizeof grave[0]; i++)
        if (strstr(reader->complaint, grave[i]))
            return 1;
    reader->complaint[0] = '\0';
    return 1;
}

static rbir_status library_fault(tiff_reader *reader) {
    static const char *const of_missing_data[] = {"remature", "Not enough data", "Read error"};

    for (size_t i = 0; i < sizeof of_missing_data / sizeof of_missing_data[0]; i++)
        if (strstr(reader->complaint, of_missing_data[i]))
            return rbir_fail_cut_short(reader->decoding);
    return rbir_fail_damaged(reader->decoding, reader->complaint[0]
                                                   ? reader->complaint
                                                   : "its pixels cannot be decoded");
}

static bool open_page(tiff_reader *reader, tiff_handle *handle, TIFFOpenOptions *options,
                      jmp_buf *escape) {
    if (setjmp(*escape)) {
        handle->tiff = NULL;
        return false;
    }
    /* "h" leaves the first directory unread. Nothing is written, so any function will do there. */
    handle->tiff = TIFFClientOpenExt("file", "rh", handle, read_bytes, read_bytes, seek, close_file,
                                     file_size, map_file, NULL, options);
    return handle->tiff && TIFFSetSubDirectory(handle->tiff, reader->page.offset);
}

static rbir_status open_handle(tiff_reader *reader, tiff_handle *handle) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    jmp_buf escape;

    if (!options)
        return rbir_fail_no_memory(reader->decoding);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, RBIR_MAX_DECODER_BYTES);
    TIFFOpenOptionsSetErrorHandlerExtR(options, (TIFFErrorHandlerExtR)on_error, reader);
    TIFFOpenOptionsSetWarningHandlerExtR(options, (TIFFErrorHandlerExtR)on_warning, reader);
    handle->reader = reader;
    reader->escape = &escape;
    errno = 0;

    bool is_open = open_page(reader, handle, options, &escape);

    reader->escape = NULL;

    /* The library drops a tag that it has no memory for, and goes on. */
    rbir_status status = errno == ENOMEM ? rbir_fail_no_memory(reader->decoding)
                         : is_open       ? rbir_poll(reader->decoding)
                                         : library_fault(reader);

    TIFFOpenOptionsFree(options);
    reader->complaint[0] = '\0';
    return status;
}

static rbir_status read_header(tiff_reader *reader) {
    rbir_decoding *decoding = reader->decoding;
    rbir_tiff_layout *layout = &reader->layout;
    TIFF *tiff = reader->handles[0].tiff;
    uint32_t width = 0;
    rbir_status status = rbir_read_tiff_tags(decoding, tiff, layout);

    if (status != RBIR_OK)
        return status;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &reader->height);
    if (width > INT32_MAX || reader->height > INT32_MAX)
        return rbir_fail_damaged(decoding, "its size is out of range");
    layout->width = (int32_t)width;

    uint64_t pixel_bits = (uint64_t)layout->interleaved * layout->bits;
    uint64_t band_width = width;

    reader->band_rows = 1;
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &reader->tile_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &reader->band_rows);
        if (reader->tile_width == 0 || reader->band_rows == 0 ||
            reader->tile_width * pixel_bits % 8 != 0)
            return rbir_fail_damaged(decoding, "its tiles have no proper size");
        /* A tile is decoded without a pause. */
        if (reader->tile_width * pixel_bits / 8 > RBIR_MAX_TIFF_TILE_BYTES / reader->band_rows)
            return rbir_fail(decoding, RBIR_IMAGE_OVER_LIMIT,
                             "TIFF image is over the limit of 64 MiB a tile");
        band_width += reader->tile_width;
    }
    reader->row_bytes = (band_width * pixel_bits + 7) / 8;

    uint64_t band_bytes = width > RBIR_MAX_IMAGE_SIDE ? 0 : reader->row_bytes * reader->band_rows;

    return rbir_begin_pixels(decoding, width, reader->height,
                             (int64_t)(band_bytes + reader->page.tag_bytes) * layout->planes);
}

static rbir_status prepare_rows(tiff_reader *reader) {
    const rbir_tiff_layout *layout = &reader->layout;
    TIFF *tiff = reader->handles[0].tiff;
    size_t tile_bytes =
        (size_t)reader->tile_width * layout->interleaved * layout->bits / 8 * reader->band_rows;
    rbir_status status = RBIR_OK;

    /* The buffers are sized by the layout, and the library fills them by its own reckoning. */
    if (reader->tile_width ? TIFFTileSize64(tiff) != tile_bytes
                           : TIFFScanlineSize64(tiff) != reader->row_bytes)
        return rbir_fail_damaged(reader->decoding, "its tags contradict each other");
    for (int plane = 1; plane < layout->planes && status == RBIR_OK; plane++)
        status = open_handle(reader, &reader->handles[plane]);
    if (status != RBIR_OK)
        return status;
    reader->band = calloc((size_t)reader->band_rows * layout->planes, reader->row_bytes);
    reader->tile = calloc(1, tile_bytes + 1);
    reader->scratch = malloc(rbir_tiff_scratch_bytes(layout));
    if (!reader->band || !reader->tile || !reader->scratch)
        return rbir_fail_no_memory(reader->decoding);
    return rbir_open_pixel_layer(&reader->layer, reader->decoding,
                                 rbir_pixel_grid(0, 1, layout->width),
                                 rbir_pixel_grid(0, 1, (int32_t)reader->height));
}

static uint8_t *band_row(const tiff_reader *reader, int plane, uint32_t row) {
    return reader->band + ((size_t)plane * reader->band_rows + row) * reader->row_bytes;
}

static rbir_status read_band(tiff_reader *reader, int plane, uint32_t top) {
    const rbir_tiff_layout *layout = &reader->layout;
    TIFF *tiff = reader->handles[plane].tiff;
    uint16_t sample = (uint16_t)(plane < layout->colors ? plane : layout->alpha);

    if (!reader->tile_width)
        return TIFFReadScanline(tiff, band_row(reader, plane, 0), top, sample) < 0 ||
                       reader->complaint[0]
                   ? library_fault(reader)
                   : RBIR_OK;

    size_t part_bytes = (size_t)reader->tile_width * layout->interleaved * layout->bits / 8;
    rbir_status status = RBIR_OK;

    for (size_t left = 0, at = 0; left < (size_t)layout->width && status == RBIR_OK;
         left += reader->tile_width, at += part_bytes) {
        if (TIFFReadTile(tiff, reader->tile, (uint32_t)left, top, 0, sample) < 0 ||
            reader->complaint[0])
            return library_fault(reader);
        for (uint32_t row = 0; row < reader->band_rows; row++)
            memcpy(band_row(reader, plane, row) + at, reader->tile + row * part_bytes, part_bytes);
        status = rbir_poll(reader->decoding);
    }
    return status;
}

static rbir_status read_rows(tiff_reader *reader) {
    const rbir_tiff_layout *layout = &reader->layout;
    rbir_status status = RBIR_OK;

    reader->complaint[0] = '\0';
    for (uint32_t y = 0; y < reader->height && status == RBIR_OK; y++) {
        uint32_t row = y % reader->band_rows;
        const uint8_t *rows[RBIR_MAX_TIFF_PLANES];

        for (int plane = 0; plane < layout->planes && status == RBIR_OK; plane++) {
            rows[plane] = band_row(reader, plane, row);
            status = row == 0 ? read_band(reader, plane, y) : RBIR_OK;
        }
        if (status == RBIR_OK)
            status = rbir_add_pixels(
                &reader->layer, RBIR_KERNEL(rbir_convert_tiff_row)(layout, rows, reader->scratch),
                rbir_tiff_channels(layout));
    }
    return status;
}

static rbir_status decode_next_page(rbir_decoding *decoding, rbir_tiff_chain *chain) {
    tiff_reader reader = {.decoding = decoding};
    rbir_status status = rbir_next_tiff_page(decoding, chain, &reader.page);

    if (status == RBIR_OK)
        status = reader.page.offset ? open_handle(&reader, &reader.handles[0])
                                    : rbir_fail_damaged(decoding, "it has no page");
    if (status == RBIR_OK)
        status = read_header(&reader);
    if (status == RBIR_OK)
        status = prepare_rows(&reader);
    if (status == RBIR_OK)
        status = read_rows(&reader);
    rbir_close_layer(&reader.layer);
    free(reader.band);
    free(reader.tile);
    free(reader.scratch);
    for (int plane = 0; plane < RBIR_MAX_TIFF_PLANES; plane++)
        if (reader.handles[plane].tiff)
            TIFFClose(reader.handles[plane].tiff);
    return status;
}

rbir_status rbir_decode_tiff(rbir_decoding *decoding) {
    rbir_tiff_chain chain;
    rbir_status status = rbir_open_tiff_chain(decoding, &chain);

    return status == RBIR_OK ? decode_next_page(decoding, &chain) : status;
}

static rbir_status open_pages(rbir_decoding *decoding, void **state, int32_t *count) {
    rbir_tiff_chain *chain = *state = malloc(sizeof *chain);

    if (!chain)
        return rbir_fail_no_memory(decoding);

    rbir_status status = rbir_open_tiff_chain(decoding, chain);
    rbir_tiff_chain ahead = *chain;
    rbir_tiff_page page = {.offset = 1};

    for (*count = 0; status == RBIR_OK && page.offset > 0 && *count <= RBIR_MAX_FRAMES;
         *count += page.offset > 0)
        status = rbir_next_tiff_page(decoding, &ahead, &page);
    return status;
}

static rbir_status decode_next(rbir_decoding *decoding) {
    return decode_next_page(decoding, decoding->frame_state);
}

const rbir_frame_decoder rbir_tiff_pages = {false, open_pages, decode_next, free};
