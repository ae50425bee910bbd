/* PNG, through libpng, one row at a time. Each pass of an interlaced file is a layer of its own. */
#include <string.h>

#include <png.h>

#include "image/decoders.h"

#define SIGNATURE_BYTES 8
#define CHUNK_HEADER_BYTES 8
#define CHUNK_CRC_BYTES 4

typedef struct png_reader {
    rbir_decoding *decoding;
    rbir_status status;
    png_structp png;
    png_infop info;
    size_t position;
    bool lacked_memory;
    uint8_t *row;
    rbir_layer layer;
} png_reader;

static void require(png_reader *reader, rbir_status status) {
    if (status != RBIR_OK) {
        reader->status = status;
        png_longjmp(reader->png, 1);
    }
}

static void on_error(png_structp png, png_const_charp cause) {
    png_reader *reader = png_get_error_ptr(png);

    reader->status = strcmp(cause, "Not enough image data") == 0
                         ? rbir_fail_cut_short(reader->decoding)
                         : rbir_fail_damaged(reader->decoding, cause);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp cause) {
    (void)png;
    (void)cause;
}

/* The library reports a lack of memory as any other error, or drops the profile and goes on. */
static png_voidp allocate(png_structp png, png_alloc_size_t size) {
    png_reader *reader = png_get_mem_ptr(png);
    void *memory = malloc(size);

    reader->lacked_memory |= !memory;
    return memory;
}

static void release(png_structp png, png_voidp memory) {
    (void)png;
    free(memory);
}

static void read_bytes(png_structp png, png_bytep bytes, size_t count) {
    png_reader *reader = png_get_io_ptr(png);
    const rbir_reading *reading = reader->decoding->reading;

    require(reader, rbir_poll(reader->decoding));
    if (count > reading->size - reader->position)
        require(reader, rbir_fail_cut_short(reader->decoding));
    memcpy(bytes, reading->bytes + reader->position, count);
    reader->position += count;
}

/* The chunk may follow the pixels, where the library would find it too late to place a region. */
static rbir_span find_exif(png_reader *reader) {
    const rbir_reading *reading = reader->decoding->reading;

    for (size_t at = SIGNATURE_BYTES; at + CHUNK_HEADER_BYTES <= reading->size;) {
        const uint8_t *chunk = reading->bytes + at;
        size_t length = png_get_uint_32(chunk);

        if (length > reading->size - at - CHUNK_HEADER_BYTES || memcmp(chunk + 4, "IEND", 4) == 0)
            break;
        if (memcmp(chunk + 4, "eXIf", 4) == 0)
            return (rbir_span){chunk + CHUNK_HEADER_BYTES, length};
        at += CHUNK_HEADER_BYTES + length + CHUNK_CRC_BYTES;
        require(reader, rbir_poll(reader->decoding));
    }
    return (rbir_span){0};
}

static void read_header(png_reader *reader) {
    png_structp png = reader->png;
    rbir_decoding *decoding = reader->decoding;

    png_set_read_fn(png, reader, read_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);

    /* Versions of the library differ on whether gAMA, cHRM or sRGB overrule a profile. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "iCCP", 1);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_read_info(png, reader->info);

    int color_type = png_get_color_type(png, reader->info);

    if ((color_type & PNG_COLOR_MASK_ALPHA) || png_get_valid(png, reader->info, PNG_INFO_tRNS))
        decoding->model = RBIR_MODEL_RGBA;
    else
        decoding->model = color_type & PNG_COLOR_MASK_COLOR ? RBIR_MODEL_RGB : RBIR_MODEL_GRAY;
    decoding->exif = find_exif(reader);

    png_charp name;
    int compression;
    png_bytep profile;
    png_uint_32 profile_size;

    if (png_get_iCCP(png, reader->info, &name, &compression, &profile, &profile_size))
        require(reader, rbir_append_profile(decoding, (rbir_span){profile, profile_size}));
    require(reader, rbir_begin_pixels(decoding, png_get_image_width(png, reader->info),
                                      png_get_image_height(png, reader->info), 0));
}

static void read_layer(png_reader *reader, rbir_grid columns, rbir_grid rows) {
    if (columns.count == 0 || rows.count == 0)
        return;
    require(reader, rbir_open_pixel_layer(&reader->layer, reader->decoding, columns, rows));
    for (int32_t row = 0; row < rows.count; row++) {
        png_read_row(reader->png, reader->row, NULL);
        require(reader, rbir_add_pixels(&reader->layer, reader->row, reader->layer.samples.planes));
    }
    rbir_close_layer(&reader->layer);
}

/* What follows the last row is never read, so a file may lack its end or go on after it. */
static void read_pixels(png_reader *reader) {
    png_structp png = reader->png;
    int32_t width = (int32_t)png_get_image_width(png, reader->info);
    int32_t height = (int32_t)png_get_image_height(png, reader->info);

    png_set_expand(png);
    png_set_scale_16(png);
    if (reader->decoding->model == RBIR_MODEL_RGBA)
        png_set_gray_to_rgb(png);
    png_read_update_info(png, reader->info);
    reader->row = png_malloc(png, (size_t)width * RBIR_MAX_PLANES);

    if (png_get_interlace_type(png, reader->info) == PNG_INTERLACE_NONE) {
        read_layer(reader, rbir_pixel_grid(0, 1, width), rbir_pixel_grid(0, 1, height));
        return;
    }
    for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++)
        read_layer(reader,
                   rbir_pixel_grid(PNG_PASS_START_COL(pass), PNG_PASS_COL_OFFSET(pass),
                                   PNG_PASS_COLS(width, pass)),
                   rbir_pixel_grid(PNG_PASS_START_ROW(pass), PNG_PASS_ROW_OFFSET(pass),
                                   PNG_PASS_ROWS(height, pass)));
}

static void read_file(png_reader *reader) {
    if (setjmp(png_jmpbuf(reader->png)))
        return;
    read_header(reader);
    read_pixels(reader);
}

rbir_status rbir_decode_png(rbir_decoding *decoding) {
    png_reader reader = {.decoding = decoding};

    reader.png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &reader, on_error, on_warning,
                                          &reader, allocate, release);
    reader.info = png_create_info_struct(reader.png);
    if (reader.info)
        read_file(&reader);
    if ((reader.status != RBIR_CANCELLED || decoding->needs_no_pixels) &&
        (!reader.info || reader.lacked_memory))
        reader.status = rbir_fail_no_memory(decoding);
    rbir_close_layer(&reader.layer);
    png_free(reader.png, reader.row);
    png_destroy_read_struct(&reader.png, &reader.info, NULL);
    return reader.status;
}
