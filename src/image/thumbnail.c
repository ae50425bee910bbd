/* Compresses a thumbnail to a baseline JPEG without metadata, which browsers take for sRGB. */
#include "image/thumbnail.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

#define QUALITY 80
#define FIRST_CAPACITY 16384

typedef struct jpeg_writer {
    struct jpeg_compress_struct info; /* first, so that callbacks find the writer */
    struct jpeg_error_mgr errors;
    struct jpeg_destination_mgr destination;
    jmp_buf escape;
    uint8_t *bytes;
    size_t capacity;
} jpeg_writer;

static void on_error(j_common_ptr info) {
    longjmp(((jpeg_writer *)info)->escape, 1);
}

/* The library's own memory destination loses track of its buffer on an error. */
static boolean grow_output(j_compress_ptr info) {
    jpeg_writer *writer = (jpeg_writer *)info;
    size_t more = writer->capacity ? writer->capacity : FIRST_CAPACITY;
    uint8_t *bytes = realloc(writer->bytes, writer->capacity + more);

    if (!bytes)
        longjmp(writer->escape, 1);
    writer->bytes = bytes;
    writer->destination.next_output_byte = bytes + writer->capacity;
    writer->destination.free_in_buffer = more;
    writer->capacity += more;
    return TRUE;
}

static void begin_output(j_compress_ptr info) {
    grow_output(info);
}

static void end_output(j_compress_ptr info) {
    (void)info;
}

/* With settings that never vary, nothing but memory can fail. */
static bool write_file(jpeg_writer *writer, const uint8_t *planes, size_t width, size_t height) {
    j_compress_ptr info = &writer->info;
    JSAMPLE pixels[3 * RBIR_MAX_THUMBNAIL_SIZE];
    JSAMPROW row = pixels;

    if (setjmp(writer->escape))
        return false;
    jpeg_create_compress(info);
    info->dest = &writer->destination;
    info->image_width = (JDIMENSION)width;
    info->image_height = (JDIMENSION)height;
    info->input_components = 3;
    info->in_color_space = JCS_RGB;
    jpeg_set_defaults(info);
    jpeg_set_quality(info, QUALITY, TRUE);
    info->dct_method = JDCT_ISLOW;
    jpeg_start_compress(info, TRUE);
    while (info->next_scanline < height) {
        const uint8_t *red = planes + info->next_scanline * width;

        for (size_t x = 0; x < width; x++) {
            pixels[3 * x] = red[x];
            pixels[3 * x + 1] = red[width * height + x];
            pixels[3 * x + 2] = red[2 * width * height + x];
        }
        jpeg_write_scanlines(info, &row, 1);
    }
    jpeg_finish_compress(info);
    return true;
}

bool rbir_encode_thumbnail(const rbir_raster *raster, rbir_thumbnail *thumbnail) {
    jpeg_writer writer = {.destination = {.init_destination = begin_output,
                                          .empty_output_buffer = grow_output,
                                          .term_destination = end_output}};

    writer.info.err = jpeg_std_error(&writer.errors);
    writer.errors.error_exit = on_error;

    bool written = write_file(&writer, raster->planes, raster->width, raster->height);

    jpeg_destroy_compress(&writer.info);
    if (!written) {
        free(writer.bytes);
        return false;
    }
    *thumbnail =
        (rbir_thumbnail){writer.bytes, writer.capacity - writer.destination.free_in_buffer};
    return true;
}
