/* Animations and TIFF files for tests. */
#include "frame_files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <gif_lib.h>
#include <png.h>
#include <tiffio.h>

#define PNG_START_BYTES 33
#define CLEAR_INDEX 128
#define TILE 16

static const uint8_t *pixel_at(test_drawing drawing, int x, int y) {
    return drawing.pixels + 4 * ((size_t)y * drawing.width + x);
}

/* Closes the stream. */
static test_file contents_of(FILE *out) {
    test_require(fseek(out, 0, SEEK_END) == 0);

    test_file file = {.size = ftell(out)};

    file.bytes = malloc(file.size);
    rewind(out);
    test_require(file.bytes && fread(file.bytes, file.size, 1, out) == 1 && fclose(out) == 0);
    return file;
}

static FILE *new_file(void) {
    FILE *out = tmpfile();

    test_require(out);
    return out;
}

test_file test_save_gif_frames(const test_frame *frames, int count) {
    static const int disposals[] = {DISPOSE_DO_NOT, DISPOSE_BACKGROUND, DISPOSE_PREVIOUS};
    FILE *out = new_file();
    GifColorType colors[256];
    ColorMapObject map = {.ColorCount = 256, .BitsPerPixel = 8, .Colors = colors};
    GifFileType *gif = EGifOpenFileHandle(dup(fileno(out)), NULL);

    for (int i = 0; i < 256; i++)
        colors[i] = (GifColorType){i << 1 & 0xc0, i << 3 & 0xc0, i << 5 & 0xe0};
    test_require(gif &&
                 EGifPutScreenDesc(gif, frames->drawing.width, frames->drawing.height, 8, 0, &map));
    for (const test_frame *frame = frames; frame < frames + count; frame++) {
        test_drawing drawing = frame->drawing;
        GraphicsControlBlock control = {disposals[frame->disposal], false, frame->milliseconds / 10,
                                        CLEAR_INDEX};
        GifByteType block[4];

        test_require(EGifPutExtension(gif, GRAPHICS_EXT_FUNC_CODE,
                                      (int)EGifGCBToExtension(&control, block), block) &&
                     EGifPutImageDesc(gif, frame->left, frame->top, drawing.width, drawing.height,
                                      false, NULL));
        for (int at = 0; at < drawing.width * drawing.height; at++) {
            const uint8_t *pixel = pixel_at(drawing, at, 0);

            test_require(EGifPutPixel(gif, pixel[3] ? pixel[0] >> 1 | pixel[1] >> 3 | pixel[2] >> 5
                                                    : CLEAR_INDEX));
        }
    }
    test_require(EGifCloseFile(gif, NULL));
    return contents_of(out);
}

static uint32_t crc_of(uint32_t crc, const void *data, size_t size) {
    for (size_t bit = 0; bit < 8 * size; bit++)
        crc = crc >> 1 ^ ((crc ^ ((const uint8_t *)data)[bit / 8] >> bit % 8) & 1 ? 0xedb88320 : 0);
    return crc;
}

void test_write_png_chunk(FILE *out, const char *name, const void *data, size_t size) {
    uint8_t number[4];

    png_save_uint_32(number, (png_uint_32)size);
    fwrite(number, 4, 1, out);
    fwrite(name, 4, 1, out);
    fwrite(data, 1, size, out);
    png_save_uint_32(number, ~crc_of(crc_of(~0U, name, 4), data, size));
    fwrite(number, 4, 1, out);
}

static void write_png_control(FILE *out, const test_frame *frame, int sequence) {
    const int numbers[] = {sequence,    frame->drawing.width, frame->drawing.height,
                           frame->left, frame->top,           frame->milliseconds << 16 | 1000};
    uint8_t control[26] = {[24] = frame->disposal, frame->blends};

    for (size_t i = 0; i < 6; i++)
        png_save_uint_32(control + 4 * i, numbers[i]);
    test_write_png_chunk(out, "fcTL", control, sizeof control);
}

test_file test_save_png_frames(const test_frame *frames, int count) {
    FILE *out = new_file();

    for (int i = 0, sequence = 0; i < count; i++) {
        test_file still = test_save(frames[i].drawing, TEST_PNG_ALPHA, (test_metadata){0});

        if (i == 0) {
            fwrite(still.bytes, PNG_START_BYTES, 1, out);
            test_write_png_chunk(out, "acTL", (uint8_t[8]){[3] = count}, 8);
        }
        write_png_control(out, &frames[i], sequence++);
        for (uint8_t *chunk = still.bytes + PNG_START_BYTES; memcmp(chunk + 4, "IDAT", 4) == 0;) {
            size_t size = png_get_uint_32(chunk);

            if (i == 0) {
                test_write_png_chunk(out, "IDAT", chunk + 8, size);
            } else {
                png_save_uint_32(chunk + 4, sequence++);
                test_write_png_chunk(out, "fdAT", chunk + 4, size + 4);
            }
            chunk += size + 12;
        }
        free(still.bytes);
    }
    test_write_png_chunk(out, "IEND", "", 0);
    return contents_of(out);
}

static void write_number(FILE *out, size_t number, int bytes) {
    for (int i = 0; i < bytes; i++)
        fputc((int)(number >> 8 * i & 255), out);
}

test_file test_save_webp_frames(const test_frame *frames, int count) {
    enum { RIFF_BYTES = 12, ALPHA_AND_ANIMATION = 0x12 };
    FILE *out = new_file();

    fputs("RIFF....WEBPVP8X", out);
    write_number(out, 10, 4);
    write_number(out, ALPHA_AND_ANIMATION, 4);
    write_number(out, frames->drawing.width - 1, 3);
    write_number(out, frames->drawing.height - 1, 3);
    fputs("ANIM", out);
    write_number(out, 6, 4);
    write_number(out, 0, 6);
    for (const test_frame *frame = frames; frame < frames + count; frame++) {
        test_file still = test_save(frame->drawing, TEST_WEBP_LOSSLESS, (test_metadata){0});
        const int numbers[] = {frame->left / 2, frame->top / 2, frame->drawing.width - 1,
                               frame->drawing.height - 1, frame->milliseconds};

        fputs("ANMF", out);
        write_number(out, 16 + still.size - RIFF_BYTES, 4);
        for (int i = 0; i < 5; i++)
            write_number(out, numbers[i], 3);
        fputc((frame->blends ? 0 : 2) | (frame->disposal == TEST_CLEAR), out);
        fwrite(still.bytes + RIFF_BYTES, still.size - RIFF_BYTES, 1, out);
        free(still.bytes);
    }

    long size = ftell(out);

    test_require(fseek(out, 4, SEEK_SET) == 0);
    write_number(out, size - 8, 4);
    return contents_of(out);
}

static void write_tiles(TIFF *tiff, test_drawing page) {
    TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){EXTRASAMPLE_UNASSALPHA});
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, TILE);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, TILE);
    for (uint16_t plane = 0; plane < 4; plane++)
        for (int top = 0; top < page.height; top += TILE)
            for (int left = 0; left < page.width; left += TILE) {
                uint8_t tile[TILE * TILE];

                for (int at = 0; at < TILE * TILE; at++)
                    tile[at] = pixel_at(page, (left + at % TILE) % page.width,
                                        (top + at / TILE) % page.height)[plane];
                test_require(TIFFWriteTile(tiff, tile, left, top, 0, plane) > 0);
            }
}

static void write_strips(TIFF *tiff, test_drawing page, bool is_fax) {
    uint8_t *row = malloc((size_t)3 * page.width);

    test_require(row);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, 32);
    for (int y = 0; y < page.height; y++) {
        memset(row, 0, (size_t)3 * page.width);
        for (int x = 0; x < page.width; x++)
            if (is_fax)
                row[x / 8] |= (pixel_at(page, x, y)[1] < 128) << (7 - x % 8);
            else
                memcpy(row + (size_t)3 * x, pixel_at(page, x, y), 3);
        test_require(TIFFWriteScanline(tiff, row, y, 0) > 0);
    }
    free(row);
}

test_file test_save_tiff(const test_drawing *pages, int count, test_tiff_kind kind,
                         test_metadata metadata) {
    static const struct {
        int compression, photometric, samples, bits, planes;
    } kinds[] = {{COMPRESSION_LZW, PHOTOMETRIC_RGB, 3, 8, PLANARCONFIG_CONTIG},
                 {COMPRESSION_ADOBE_DEFLATE, PHOTOMETRIC_RGB, 4, 8, PLANARCONFIG_SEPARATE},
                 {COMPRESSION_JPEG, PHOTOMETRIC_YCBCR, 3, 8, PLANARCONFIG_CONTIG},
                 {COMPRESSION_CCITTFAX4, PHOTOMETRIC_MINISWHITE, 1, 1, PLANARCONFIG_CONTIG}};
    FILE *out = new_file();
    TIFF *tiff = TIFFFdOpen(dup(fileno(out)), "test", "w");

    test_require(tiff);
    for (const test_drawing *page = pages; page < pages + count; page++) {
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, page->width);
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, page->height);
        TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, kinds[kind].samples);
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, kinds[kind].bits);
        TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, kinds[kind].planes);
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, kinds[kind].photometric);
        TIFFSetField(tiff, TIFFTAG_COMPRESSION, kinds[kind].compression);
        if (metadata.orientation)
            TIFFSetField(tiff, TIFFTAG_ORIENTATION, metadata.orientation);
        if (metadata.profile.bytes)
            TIFFSetField(tiff, TIFFTAG_ICCPROFILE, (uint32_t)metadata.profile.size,
                         metadata.profile.bytes);
        if (kind == TEST_TIFF_JPEG)
            TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        if (kind == TEST_TIFF_TILES)
            write_tiles(tiff, *page);
        else
            write_strips(tiff, *page, kind == TEST_TIFF_FAX);
        test_require(TIFFWriteDirectory(tiff));
    }
    TIFFClose(tiff);
    return contents_of(out);
}
