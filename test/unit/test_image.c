/* The image layer: its resampler, and its decoders when a file ends early or a cancel comes. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/vector.h"
#include "countdown.h"
#include "image/image.h"
#include "image_files.h"

static rbir_picture picture;
static rbir_picture other;

static rbir_status read_bytes(const uint8_t *bytes, size_t size, const rbir_box *region,
                              rbir_picture *into) {
    rbir_reading reading = {.bytes = bytes, .size = size};

    return rbir_read_picture(&reading, region, into);
}

static test_file drawn_file(int width, int height, test_format format) {
    test_drawing drawing = test_draw(1, width, height);
    test_file file = test_save(drawing, format, (test_metadata){0});

    free(drawing.pixels);
    return file;
}

static void read_drawing(test_drawing drawing, test_format format, rbir_picture *into) {
    test_file file = test_save(drawing, format, (test_metadata){0});

    assert_int_equal(read_bytes(file.bytes, file.size, NULL, into), RBIR_OK);
    free(file.bytes);
}

static double tent(int sample, int output, int samples) {
    double ratio = (double)samples / RBIR_SIDE;

    return fmax(0, 1 - fabs(sample + 0.5 - (output + 0.5) * ratio) / fmax(ratio, 1));
}

/* One pixel of the picture, straight from the definition. */
static double filtered(test_drawing drawing, int plane, int x, int y) {
    double sum = 0;
    double total = 0;

    for (int row = 0; row < drawing.height; row++) {
        double down = tent(row, y, drawing.height);

        for (int column = 0; column < drawing.width && down > 0; column++) {
            double weight = down * tent(column, x, drawing.width);

            sum += weight * drawing.pixels[4 * (row * drawing.width + column) + plane];
            total += weight;
        }
    }
    return sum / total;
}

static const int sizes[][2] = {{1, 1},     {2, 3},     {17, 16}, {127, 129}, {128, 128},
                               {192, 128}, {385, 255}, {900, 2}, {5, 1500},  {4099, 33}};
#define SIZES (sizeof sizes / sizeof sizes[0])

static void every_path_gives_the_tent_filter(void **state) {
    (void)state;
    for (size_t i = 0; i < SIZES; i++) {
        test_drawing drawing = test_draw(i, sizes[i][0], sizes[i][1]);

        rbir_vector_path = RBIR_PATH_PORTABLE;
        read_drawing(drawing, TEST_PNG, &picture);
        for (int at = 0; at < RBIR_PIXELS; at += 43)
            assert_true(fabs(picture.planes[at % 3][at] -
                             filtered(drawing, at % 3, at % RBIR_SIDE, at / RBIR_SIDE)) < 0.75);
        for (rbir_path path = RBIR_PATH_PORTABLE; path <= rbir_best_path(); path++) {
            rbir_vector_path = path;
            read_drawing(drawing, TEST_PNG_INTERLACED, &other);
            assert_memory_equal(&picture, &other, sizeof picture);
        }
        free(drawing.pixels);
    }
}

/* A quarter turn is a mirroring and a transposition at once. */
static void a_turned_image_gives_the_turned_picture(void **state) {
    (void)state;
    for (size_t i = 0; i < SIZES; i++) {
        test_drawing drawing = test_draw(i, sizes[i][0], sizes[i][1]);
        test_drawing turned = test_draw(i, drawing.height, drawing.width);

        for (int y = 0; y < turned.height; y++)
            for (int x = 0; x < turned.width; x++)
                memcpy(turned.pixels + 4 * (y * turned.width + x),
                       drawing.pixels + 4 * ((drawing.height - 1 - x) * drawing.width + y), 4);
        read_drawing(drawing, TEST_PNG_ALPHA, &picture);
        read_drawing(turned, TEST_PNG_ALPHA, &other);
        for (int y = 0; y < RBIR_SIDE; y++)
            for (int x = 0; x < RBIR_SIDE; x++)
                assert_int_equal(other.planes[1][y * RBIR_SIDE + x],
                                 picture.planes[1][(RBIR_SIDE - 1 - x) * RBIR_SIDE + y]);
        free(drawing.pixels);
        free(turned.pixels);
    }
}

static double mean_difference(void) {
    double sum = 0;

    for (int plane = 0; plane < 3; plane++)
        for (int at = 0; at < RBIR_PIXELS; at++)
            sum += abs(picture.planes[plane][at] - other.planes[plane][at]);
    return sum / (3 * RBIR_PIXELS);
}

/* The sizes are decoded at 1/1, 1/2, 1/4 and 1/8, and none fills its last block. */
static void every_jpeg_layout_and_scale_keeps_the_picture_in_place(void **state) {
    (void)state;
    for (int side = 259; side < 3000; side = 2 * side + 1) {
        test_drawing drawing = test_draw(2, side + 30, side);

        read_drawing(drawing, TEST_PNG, &other);
        for (test_format format = TEST_JPEG; format <= TEST_JPEG_YCCK; format++) {
            if (format == TEST_JPEG_GRAY || (side > 600 && format > TEST_JPEG_444))
                continue;
            read_drawing(drawing, format, &picture);
            assert_true(mean_difference() < (side > 600 ? 0.6 : 2));
        }
        free(drawing.pixels);
    }
}

/* A region of whole blocks is coded just as the cropped picture is. */
static void a_small_region_of_a_large_jpeg_keeps_every_detail(void **state) {
    (void)state;
    const rbir_box region = {504, 304, 704, 464};
    test_drawing drawing = test_draw(3, 1100, 1100);
    test_drawing cropped = test_draw(3, 200, 160);
    test_file file = test_save(drawing, TEST_JPEG_444, (test_metadata){0});

    for (int y = 0; y < cropped.height; y++)
        memcpy(cropped.pixels + 4 * y * cropped.width,
               drawing.pixels + 4 * ((region.top + y) * drawing.width + region.left),
               4 * cropped.width);
    assert_int_equal(read_bytes(file.bytes, file.size, &region, &picture), RBIR_OK);
    read_drawing(cropped, TEST_JPEG_444, &other);
    assert_memory_equal(&picture, &other, sizeof picture);
    free(drawing.pixels);
    free(cropped.pixels);
    free(file.bytes);
}

/* Each prefix lies in memory of its own, so that a sanitizer sees any read past its end. */
static void a_prefix_is_cut_short_or_has_every_pixel(void **state) {
    (void)state;
    for (test_format format = TEST_JPEG; format < TEST_FORMATS; format++) {
        test_file file = drawn_file(24, 17, format);

        assert_int_equal(read_bytes(file.bytes, file.size, NULL, &other), RBIR_OK);
        for (size_t size = 12; size < file.size; size++) {
            uint8_t *prefix = malloc(size);

            assert_non_null(prefix);
            memcpy(prefix, file.bytes, size);

            rbir_status status = read_bytes(prefix, size, NULL, &picture);

            if (status == RBIR_OK)
                assert_memory_equal(&picture, &other, sizeof picture);
            else if (status != RBIR_IMAGE_CUT_SHORT)
                fail_msg("%s, %zu of %zu bytes: status %d", test_format_name(format), size,
                         file.size, status);
            free(prefix);
        }
        free(file.bytes);
    }
}

/* LeakSanitizer sees to it that no way out leaks. */
static void every_poll_can_cancel(void **state) {
    (void)state;
    for (test_format format = TEST_JPEG; format < TEST_FORMATS; format++) {
        test_file file = drawn_file(20, 64, format);
        rbir_status status = RBIR_CANCELLED;
        rbir_thumbnail thumbnail = {0};
        int polls = 0;

        for (; status == RBIR_CANCELLED; polls++) {
            rbir_reading reading = {
                .bytes = file.bytes, .size = file.size, .should_stop = should_stop};

            polls_left = polls;
            status = rbir_read_thumbnail(&reading, 32, &thumbnail, &picture);
            assert_int_equal(status, polls_left < 0 ? RBIR_CANCELLED : RBIR_OK);
        }
        /* At least once in every 16 rows. */
        assert_true(polls > 4);
        free(thumbnail.bytes);
        free(file.bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_path_gives_the_tent_filter),
        cmocka_unit_test(a_turned_image_gives_the_turned_picture),
        cmocka_unit_test(every_jpeg_layout_and_scale_keeps_the_picture_in_place),
        cmocka_unit_test(a_small_region_of_a_large_jpeg_keeps_every_detail),
        cmocka_unit_test(a_prefix_is_cut_short_or_has_every_pixel),
        cmocka_unit_test(every_poll_can_cancel),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
