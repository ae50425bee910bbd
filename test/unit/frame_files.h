/* Animations and TIFF files for tests. Any failure ends the program. */
#ifndef RBIR_TEST_FRAME_FILES_H
#define RBIR_TEST_FRAME_FILES_H

#include <stdio.h>

#include "image_files.h"

typedef enum test_disposal { TEST_KEEP, TEST_CLEAR, TEST_RESTORE } test_disposal;

typedef struct test_frame {
    test_drawing drawing;
    int left; /* even, as WebP wants it */
    int top;
    bool blends;
    test_disposal disposal;
    int milliseconds;
} test_frame;

/*
 * The first frame has the animation's size. A GIF always blends, and has 128 colors: a pixel must
 * be opaque or clear, with red and green in steps of 64 and blue in steps of 32. WebP cannot
 * restore.
 */
test_file test_save_gif_frames(const test_frame *frames, int count);
test_file test_save_png_frames(const test_frame *frames, int count);
test_file test_save_webp_frames(const test_frame *frames, int count);

typedef enum test_tiff_kind {
    TEST_TIFF_STRIPS, /* RGB, LZW */
    TEST_TIFF_TILES,  /* RGBA in separate planes, Deflate */
    TEST_TIFF_JPEG,
    TEST_TIFF_FAX,
    TEST_TIFF_KINDS
} test_tiff_kind;

test_file test_save_tiff(const test_drawing *pages, int count, test_tiff_kind kind,
                         test_metadata metadata);

/* Writes a PNG chunk, with its length and its CRC. */
void test_write_png_chunk(FILE *out, const char *name, const void *data, size_t size);

#endif
