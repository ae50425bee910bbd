/* Pictures and image files for tests and benchmarks. Any failure ends the program. */
#include "image_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gif_lib.h>
#include <jpeglib.h>
#include <png.h>
#include <webp/encode.h>

#define QUALITY 90
#define DISCS 12

const char *test_format_name(test_format format) {
    static const char *const names[TEST_FORMATS] = {"jpeg",
                                                    "jpeg-422",
                                                    "jpeg-444",
                                                    "jpeg-progressive",
                                                    "jpeg-arithmetic",
                                                    "jpeg-gray",
                                                    "jpeg-cmyk",
                                                    "jpeg-ycck",
                                                    "png",
                                                    "png-interlaced",
                                                    "png-alpha",
                                                    "webp",
                                                    "webp-lossless",
                                                    "gif",
                                                    "gif-interlaced"};

    return names[format];
}

static uint32_t scrambled(uint32_t a, uint32_t b) {
    uint32_t value = (a * 0x9e3779b1U + b) * 0x85ebca6bU;

    value = (value ^ value >> 15) * 0xc2b2ae35U;
    return value ^ value >> 13;
}

/* The scene is 256 units wide and high. Returns 0 for the ground. */
static uint32_t disc_at(uint32_t seed, int x, int y) {
    for (uint32_t disc = 1; disc <= DISCS; disc++) {
        uint32_t shape = scrambled(seed, disc);
        int across = x - (int)(shape & 255);
        int down = y - (int)(shape >> 8 & 255);
        int radius = 8 + (int)(shape >> 16 & 31);

        if (across * across + down * down < radius * radius)
            return disc;
    }
    return 0;
}

test_drawing test_draw(uint32_t seed, int width, int height) {
    uint8_t *pixels = malloc((size_t)4 * width * height);
    uint8_t *pixel = pixels;

    test_require(pixels);
    for (int row = 0; row < height; row++)
        for (int column = 0; column < width; column++, pixel += 4) {
            int x = 256 * column / width;
            int y = 256 * row / height;
            uint32_t disc = disc_at(seed, x, y);
            uint32_t color = scrambled(seed + 1, disc);
            uint32_t grain = scrambled(x >> disc % 3, y >> disc % 4) % (8 + 3 * disc);

            for (int channel = 0; channel < 3; channel++)
                pixel[channel] = (uint8_t)((color >> 8 * channel & 255) * 2 / 3 + grain + y / 8);
            pixel[3] = disc ? 255 : (uint8_t)x;
        }
    return (test_drawing){pixels, width, height};
}

static uint8_t *row_of(test_drawing drawing, int row) {
    return drawing.pixels + (size_t)4 * drawing.width * row;
}

static void write_metadata(j_compress_ptr info, test_metadata metadata) {
    uint8_t exif[] = "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0";

    *(uint8_t *)memchr(exif, '?', sizeof exif) = (uint8_t)metadata.orientation;
    if (metadata.orientation)
        jpeg_write_marker(info, JPEG_APP0 + 1, exif, sizeof exif);
    if (metadata.profile.bytes)
        jpeg_write_icc_profile(info, metadata.profile.bytes, (unsigned)metadata.profile.size);
}

/* In a file of inks, which count down from 255, the colors serve as inks and there is no black. */
static void write_jpeg(FILE *out, test_drawing drawing, test_format format,
                       test_metadata metadata) {
    struct jpeg_compress_struct info;
    struct jpeg_error_mgr errors;
    JSAMPROW row = malloc((size_t)4 * drawing.width);

    test_require(row);
    info.err = jpeg_std_error(&errors);
    jpeg_create_compress(&info);
    jpeg_stdio_dest(&info, out);
    info.image_width = drawing.width;
    info.image_height = drawing.height;
    info.input_components = 4;
    info.in_color_space = format >= TEST_JPEG_CMYK ? JCS_CMYK : JCS_EXT_RGBX;
    jpeg_set_defaults(&info);
    jpeg_set_quality(&info, QUALITY, TRUE);
    if (format == TEST_JPEG_GRAY || format == TEST_JPEG_YCCK)
        jpeg_set_colorspace(&info, format == TEST_JPEG_GRAY ? JCS_GRAYSCALE : JCS_YCCK);
    if (format == TEST_JPEG_422 || format == TEST_JPEG_444)
        info.comp_info[0].v_samp_factor = 1;
    if (format == TEST_JPEG_444)
        info.comp_info[0].h_samp_factor = 1;
    if (format == TEST_JPEG_PROGRESSIVE)
        jpeg_simple_progression(&info);
    info.arith_code = format == TEST_JPEG_ARITHMETIC;
    jpeg_start_compress(&info, TRUE);
    write_metadata(&info, metadata);
    for (int y = 0; y < drawing.height; y++) {
        for (int i = 0; i < 4 * drawing.width; i++)
            row[i] = i % 4 == 3 ? 255 : row_of(drawing, y)[i];
        jpeg_write_scanlines(&info, &row, 1);
    }
    jpeg_finish_compress(&info);
    jpeg_destroy_compress(&info);
    free(row);
}

static void write_png(FILE *out, test_drawing drawing, test_format format, test_file profile) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);

    test_require(info);
    png_init_io(png, out);
    png_set_compression_level(png, 1);
    png_set_IHDR(png, info, drawing.width, drawing.height, 8,
                 format == TEST_PNG_ALPHA ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB,
                 format == TEST_PNG_INTERLACED ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (profile.bytes)
        png_set_iCCP(png, info, "ICC", PNG_COMPRESSION_TYPE_BASE, profile.bytes,
                     (png_uint_32)profile.size);
    png_write_info(png, info);
    if (format != TEST_PNG_ALPHA)
        png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (int passes = png_set_interlace_handling(png); passes > 0; passes--)
        for (int y = 0; y < drawing.height; y++)
            png_write_row(png, row_of(drawing, y));
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
}

static void write_webp(FILE *out, test_drawing drawing, test_format format) {
    int stride = 4 * drawing.width;
    uint8_t *bytes;
    size_t size =
        format == TEST_WEBP
            ? WebPEncodeRGBA(drawing.pixels, drawing.width, drawing.height, stride, QUALITY, &bytes)
            : WebPEncodeLosslessRGBA(drawing.pixels, drawing.width, drawing.height, stride, &bytes);

    test_require(size > 0 && fwrite(bytes, size, 1, out) == 1);
    WebPFree(bytes);
}

static int write_gif_bytes(GifFileType *gif, const GifByteType *bytes, int count) {
    return (int)fwrite(bytes, 1, count, gif->UserData);
}

/* The palette has three bits of red, three of green and two of blue. */
static void write_gif(FILE *out, test_drawing drawing, bool interlaced) {
    static const int passes[][2] = {{0, 8}, {4, 8}, {2, 4}, {1, 2}, {0, 1}};
    GifColorType colors[256];
    ColorMapObject map = {.ColorCount = 256, .BitsPerPixel = 8, .Colors = colors};
    GifFileType *gif = EGifOpen(out, write_gif_bytes, NULL);
    GifPixelType *row = malloc(drawing.width);

    for (int i = 0; i < 256; i++)
        colors[i] = (GifColorType){(i & 0xe0) + 16, (i << 3 & 0xe0) + 16, (i << 6 & 0xc0) + 32};
    test_require(gif && row && EGifPutScreenDesc(gif, drawing.width, drawing.height, 8, 0, &map) &&
                 EGifPutImageDesc(gif, 0, 0, drawing.width, drawing.height, interlaced, NULL));
    for (int pass = interlaced ? 0 : 4; pass < (interlaced ? 4 : 5); pass++)
        for (int y = passes[pass][0]; y < drawing.height; y += passes[pass][1]) {
            const uint8_t *pixel = row_of(drawing, y);

            for (int x = 0; x < drawing.width; x++, pixel += 4)
                row[x] = (pixel[0] & 0xe0) | (pixel[1] & 0xe0) >> 3 | pixel[2] >> 6;
            test_require(EGifPutLine(gif, row, drawing.width));
        }
    test_require(EGifCloseFile(gif, NULL));
    free(row);
}

test_file test_save(test_drawing drawing, test_format format, test_metadata metadata) {
    char *bytes;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);

    test_require(out);
    if (format >= TEST_GIF)
        write_gif(out, drawing, format == TEST_GIF_INTERLACED);
    else if (format >= TEST_WEBP)
        write_webp(out, drawing, format);
    else if (format >= TEST_PNG)
        write_png(out, drawing, format, metadata.profile);
    else
        write_jpeg(out, drawing, format, metadata);
    test_require(fclose(out) == 0);
    return (test_file){(uint8_t *)bytes, size};
}
