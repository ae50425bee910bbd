/* Reads the chosen frames, and writes each as a PNG file. */
#include "image/frame_files.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "image/frame_sample.h"
#include "image/pipeline/decoding.h"

/* Uncompressed, a file exceeds its rows by the headers of its chunks and of zlib's blocks. */
#define ROOM_FOR(bytes) ((bytes) + (bytes) / 64 + 1024)

static rbir_status open_files(rbir_reading *reading, rbir_frame_files *files) {
    *files = (rbir_frame_files){.reading = reading};

    rbir_status status = rbir_open_frames(reading, &files->frames);

    if (status != RBIR_OK)
        return status;
    files->is_chosen = calloc(files->frames.count, sizeof(bool));
    return files->is_chosen ? RBIR_OK : rbir_fail_no_memory(&(rbir_decoding){.reading = reading});
}

rbir_status rbir_open_one_frame(rbir_reading *reading, int32_t number, rbir_frame_files *files) {
    rbir_status status = open_files(reading, files);

    if (status == RBIR_OK && number >= 1 && number <= files->frames.count) {
        files->is_chosen[number - 1] = true;
        files->left = 1;
    }
    return status;
}

rbir_status rbir_open_sampled_frames(rbir_reading *reading, int32_t most, rbir_frame_files *files) {
    rbir_status status = open_files(reading, files);

    if (status == RBIR_OK)
        status = rbir_sample_frames(reading, files->frames.count, most, files->is_chosen);
    for (int32_t i = 0; status == RBIR_OK && i < files->frames.count; i++)
        files->left += files->is_chosen[i];
    return status;
}

static void choose_full_size(rbir_raster *raster) {
    raster->width = raster->image_width;
    raster->height = raster->image_height;
}

static void append(png_structp png, png_bytep bytes, size_t size) {
    rbir_frame_files *files = png_get_io_ptr(png);

    memcpy(files->memory + files->size, bytes, size);
    files->size += size;
}

static void flush(png_structp png) {
    (void)png;
}

static void escape(png_structp png, png_const_charp message) {
    (void)message;
    png_longjmp(png, 1);
}

static rbir_status write_rows(rbir_decoding *decoding, png_structp png, const rbir_raster *raster,
                              uint8_t *row) {
    size_t width = raster->width, pixels = width * raster->height;
    rbir_status status = RBIR_OK;

    for (size_t at = 0; at < pixels && status == RBIR_OK; at += width) {
        const uint8_t *red = raster->planes + at;

        for (size_t x = 0; x < width; x++) {
            row[3 * x] = red[x];
            row[3 * x + 1] = red[pixels + x];
            row[3 * x + 2] = red[2 * pixels + x];
        }
        png_write_row(png, row);
        status = rbir_poll(decoding);
    }
    if (status == RBIR_OK)
        png_write_end(png, NULL);
    return status;
}

/* With settings that never vary, nothing but memory can fail. */
static rbir_status write_png(rbir_decoding *decoding, png_structp png, png_infop info,
                             rbir_frame_files *files, uint8_t *row) {
    if (setjmp(png_jmpbuf(png)))
        return rbir_fail_no_memory(decoding);
    png_set_write_fn(png, files, append, flush);
    png_set_IHDR(png, info, files->raster.width, files->raster.height, 8, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_filter(png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_NONE);
    png_set_compression_level(png, 0);
    png_write_info(png, info);
    return write_rows(decoding, png, &files->raster, row);
}

static rbir_status write_file(rbir_frame_files *files) {
    rbir_decoding decoding = {.reading = files->reading};
    size_t row_bytes = 1 + 3 * (size_t)files->raster.width;
    size_t room = ROOM_FOR(row_bytes * files->raster.height);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, escape, NULL);
    png_infop info = png_create_info_struct(png);

    free(files->memory);
    files->bytes = files->memory = malloc(room + row_bytes);
    files->size = 0;

    rbir_status status = info && files->memory
                             ? write_png(&decoding, png, info, files, files->memory + room)
                             : rbir_fail_no_memory(&decoding);

    png_destroy_write_struct(&png, &info);
    return status;
}

rbir_status rbir_read_frame_file(rbir_frame_files *files) {
    rbir_status status = RBIR_OK;

    files->left--;
    while (status == RBIR_OK && !files->is_chosen[files->number++])
        status = rbir_read_next_frame(&files->frames, NULL);
    if (files->frames.count == 1) {
        files->bytes = files->reading->bytes;
        files->size = files->reading->size;
        return RBIR_OK;
    }
    files->raster.kind = RBIR_RASTER_RGB;
    files->raster.choose_size = choose_full_size;
    if (status == RBIR_OK)
        status = rbir_read_next_frame(&files->frames, &files->raster);
    return status == RBIR_OK ? write_file(files) : status;
}

void rbir_close_frame_files(rbir_frame_files *files) {
    rbir_close_frames(&files->frames);
    free(files->is_chosen);
    free(files->raster.planes);
    free(files->memory);
}
