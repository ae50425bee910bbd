/* Draws pictures in integer arithmetic and saves them, so that they are the same everywhere. */
#ifndef RBIR_TEST_IMAGE_FILES_H
#define RBIR_TEST_IMAGE_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

static inline void test_require(bool holds) {
    if (!holds)
        abort();
}

/* Pixels of four bytes: red, green, blue and alpha. The caller frees them. */
typedef struct test_drawing {
    uint8_t *pixels;
    int width;
    int height;
} test_drawing;

/* The caller frees the bytes. */
typedef struct test_file {
    uint8_t *bytes;
    size_t size;
} test_file;

typedef enum test_format {
    TEST_JPEG,
    TEST_JPEG_422,
    TEST_JPEG_444,
    TEST_JPEG_PROGRESSIVE,
    TEST_JPEG_ARITHMETIC,
    TEST_JPEG_GRAY,
    TEST_JPEG_CMYK,
    TEST_JPEG_YCCK,
    TEST_PNG,
    TEST_PNG_INTERLACED,
    TEST_PNG_ALPHA,
    TEST_WEBP, /* other versions of the encoder give other pixels */
    TEST_WEBP_LOSSLESS,
    TEST_GIF,
    TEST_GIF_INTERLACED,
} test_format;
#define TEST_FORMATS (TEST_GIF_INTERLACED + 1)

/* What a JPEG or TIFF file may carry besides; a PNG file, the profile. */
typedef struct test_metadata {
    int orientation; /* or 0 */
    test_file profile;
} test_metadata;

const char *test_format_name(test_format format);

/* Textured discs on a shaded ground. Only formats with alpha show that the ground is half clear. */
test_drawing test_draw(uint32_t seed, int width, int height);

test_file test_save(test_drawing drawing, test_format format, test_metadata metadata);

#endif
