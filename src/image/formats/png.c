/* PNG, through libpng, one row at a time. Each pass of an interlaced file is a layer of its own. */
#include <string.h>

#include <png.h>

#include "image/formats/decoders.h"

/* The default of libpng, which a build of it may change. */
#define MOST_PROFILE_BYTES 8000000

typedef struct png_reader {
    rbir_decoding *decoding;
    rbir_status status;
    png_structp png;
    png_infop info;
    rbir_span parts[2]; /* what is left to read */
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
    rbir_span *part = &reader->parts[reader->parts[0].size == 0];

    require(reader, rbir_poll(reader->decoding));
    if (count > part->size)
        require(reader, rbir_fail_cut_short(reader->decoding));
    if (count > 0) {
        memcpy(bytes, part->bytes, count);
        *part = (rbir_span){part->bytes + count, part->size - count};
    }
}

static void read_header(png_reader *reader) {
    png_structp png = reader->png;
    rbir_decoding *decoding = reader->decoding;

    /* Otherwise it depends on zlib whether a stream may reach further back than it says. */
    png_set_option(png, PNG_MAXIMUM_INFLATE_WINDOW, PNG_OPTION_ON);
    if (decoding->screen)
        png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_DEFAULT);
    png_read_info(png, reader->info);

    int color_type = png_get_color_type(png, reader->info);

    decoding->reading->is_deep = png_get_bit_depth(png, reader->info) > 8;
    if ((color_type & PNG_COLOR_MASK_ALPHA) || png_get_valid(png, reader->info, PNG_INFO_tRNS))
        decoding->model = RBIR_MODEL_RGBA;
    else
        decoding->model = color_type & PNG_COLOR_MASK_COLOR ? RBIR_MODEL_RGB : RBIR_MODEL_GRAY;
    require(reader, rbir_begin_pixels(decoding, png_get_image_width(png, reader->info),
                                      png_get_image_height(png, reader->info), 0));
}

static void read_layer(png_reader *reader, rbir_grid columns, rbir_grid rows) {
    if (columns.count == 0 || rows.count == 0)
        return;
    if (reader->decoding->screen) {
        columns.start += reader->decoding->screen->frame.box.left;
        rows.start += reader->decoding->screen->frame.box.top;
    }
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
    read_header(reader);
    read_pixels(reader);
}

static void read_chunks(png_reader *reader) {
    png_set_chunk_malloc_max(reader->png, MOST_PROFILE_BYTES);
    png_set_option(reader->png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_read_info(reader->png, reader->info);
}

/* Call end_reader afterwards. */
static void run_reader(png_reader *reader, void (*read)(png_reader *)) {
    reader->png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, reader, on_error, on_warning,
                                           reader, allocate, release);
    reader->info = png_create_info_struct(reader->png);
    if (!reader->info)
        return;
    if (setjmp(png_jmpbuf(reader->png)))
        return;
    png_set_read_fn(reader->png, reader, read_bytes);
    png_set_user_limits(reader->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    read(reader);
}

static rbir_status end_reader(png_reader *reader) {
    if (reader->status != RBIR_CANCELLED && (!reader->info || reader->lacked_memory))
        reader->status = rbir_fail_no_memory(reader->decoding);
    rbir_close_layer(&reader->layer);
    png_free(reader->png, reader->row);
    png_destroy_read_struct(&reader->png, &reader->info, NULL);
    return reader->status;
}

/* Has the library unpack and check one profile, in a file that ends after it. */
static rbir_status take_profile(rbir_decoding *decoding, const rbir_png_stream *stream,
                                rbir_span chunk) {
    png_reader reader = {.decoding = decoding,
                         .parts = {{stream->head, RBIR_PNG_START_BYTES}, chunk}};
    png_charp name;
    int compression;
    png_bytep profile;
    png_uint_32 size;

    free(decoding->profile);
    decoding->profile = NULL;
    decoding->profile_size = 0;
    run_reader(&reader, read_chunks);
    if (rbir_is_image_fault(reader.status)) {
        decoding->reading->message[0] = '\0';
        reader.status = png_get_iCCP(reader.png, reader.info, &name, &compression, &profile, &size)
                            ? rbir_append_profile(decoding, (rbir_span){profile, size})
                            : RBIR_OK;
    }
    return end_reader(&reader);
}

rbir_status rbir_decode_png_stream(rbir_decoding *decoding, const rbir_png_stream *stream) {
    png_reader reader = {.decoding = decoding,
                         .parts = {{stream->head, stream->head_size}, stream->tail}};

    run_reader(&reader, read_file);
    return end_reader(&reader);
}

rbir_status rbir_decode_png(rbir_decoding *decoding) {
    rbir_png_stream stream = {0};
    rbir_status status = rbir_make_png_stream(decoding, &stream, take_profile);

    if (status == RBIR_OK)
        status = rbir_find_png_exif(decoding);
    if (status == RBIR_OK)
        status = rbir_decode_png_stream(decoding, &stream);
    free(stream.head);
    return status;
}
