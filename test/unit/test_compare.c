/* Comparing two files: every vector path alike, any size, any cancel, and the file to keep. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/vector.h"
#include "compare/difference/difference.h"
#include "compare/misfit/misfit.h"
#include "compare/summary/mosaic.h"
#include "compare/same.h"
#include "image_files.h"

static int polls_left;

static bool should_stop(void) {
    assert_true(polls_left >= 0);
    return polls_left-- == 0;
}

/* Repeats each pixel. */
static test_drawing doubled(test_drawing drawing) {
    test_drawing large = {NULL, 2 * drawing.width, 2 * drawing.height};

    large.pixels = malloc((size_t)4 * large.width * large.height);
    for (int y = 0; y < large.height; y++)
        for (int x = 0; x < large.width; x++)
            memcpy(large.pixels + 4 * (y * large.width + x),
                   drawing.pixels + 4 * (y / 2 * drawing.width + x / 2), 4);
    return large;
}

static rbir_status compare(test_file a, test_file b, rbir_comparison *result) {
    rbir_reading first = {.bytes = a.bytes, .size = a.size, .should_stop = should_stop};
    rbir_reading second = {.bytes = b.bytes, .size = b.size, .should_stop = should_stop};
    rbir_comparison comparison = {.readings = {&first, &second}, .wants_detail = true};
    rbir_status status = rbir_compare_images(&comparison);

    assert_true(status == RBIR_OK || comparison.failed->message[0]);
    *result = (rbir_comparison){.is_same = comparison.is_same, .detail = comparison.detail};
    return status;
}

static rbir_comparison compared(test_drawing a, test_format a_format, test_drawing b,
                                test_format b_format) {
    test_file first = test_save(a, a_format, (test_metadata){0});
    test_file second = test_save(b, b_format, (test_metadata){0});
    rbir_comparison forth, back;

    polls_left = INT32_MAX;
    assert_int_equal(compare(first, second, &forth), RBIR_OK);
    assert_int_equal(compare(second, first, &back), RBIR_OK);
    assert_int_equal(forth.is_same, back.is_same);
    assert_int_equal(forth.detail, -back.detail);
    free(first.bytes);
    free(second.bytes);
    return forth;
}

static void one_dark_dot_anywhere_is_seen_at_any_size(void **state) {
    static const int sizes[][2] = {{1, 1}, {2, 300}, {300, 3}, {8, 8}, {111, 113}, {225, 121}};

    (void)state;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        int width = sizes[i][0], height = sizes[i][1];
        test_drawing drawing = test_draw(i, width, height);

        /* A wholly transparent picture is the same only as its own bytes. */
        drawing.pixels[3] = 255;

        test_drawing large = doubled(drawing);

        assert_true(compared(drawing, TEST_PNG_ALPHA, large, TEST_PNG_ALPHA).is_same);
        for (int corner = 0; corner < 4; corner++) {
            test_drawing marked = test_draw(i, width, height);
            uint8_t *pixel =
                marked.pixels + 4 * (corner / 2 * (height - 1) * width + corner % 2 * (width - 1));

            pixel[1] ^= 0x80;
            assert_false(compared(drawing, TEST_PNG, marked, TEST_PNG).is_same);
            free(marked.pixels);
        }
        free(drawing.pixels);
        free(large.pixels);
    }
}

static void the_source_has_more_detail_than_what_is_made_of_it(void **state) {
    test_drawing drawing = test_draw(7, 240, 170), large = doubled(drawing);

    (void)state;
    assert_int_equal(compared(drawing, TEST_PNG, drawing, TEST_JPEG_444).detail, 1);
    assert_int_equal(compared(drawing, TEST_PNG, large, TEST_PNG).detail, 1);
    assert_int_equal(compared(drawing, TEST_PNG, drawing, TEST_WEBP_LOSSLESS).detail, 0);
    free(drawing.pixels);
    free(large.pixels);
}

static void a_cancel_at_any_poll_ends_it(void **state) {
    test_drawing drawing = test_draw(3, 130, 70), large = doubled(drawing);
    test_file a = test_save(drawing, TEST_JPEG_444, (test_metadata){0});
    test_file b = test_save(large, TEST_PNG, (test_metadata){0});
    rbir_comparison result;
    int polls = 0;

    (void)state;
    for (; polls_left = polls, compare(a, b, &result) == RBIR_CANCELLED; polls += 1 + polls / 64)
        assert_false(result.is_same);
    assert_true(polls > 10 && polls_left >= 0 && result.is_same);
    free(a.bytes);
    free(b.bytes);
    free(drawing.pixels);
    free(large.pixels);
}

static void every_path_measures_the_same(void **state) {
    enum { WIDTH = 100, HEIGHT = 90, CELLS = 13 * 12 };
    static rbir_tile_workspace workspace;
    static rbir_cell cells[2][CELLS];
    test_drawing a = test_draw(1, WIDTH, HEIGHT), b = test_draw(2, WIDTH, HEIGHT);
    rbir_raster first = {.width = WIDTH, .height = HEIGHT, .planes = a.pixels}, second = first;
    rbir_resampling resampling = {{0.1F, 0.2F, -0.1F, 0.05F, 0.3F, 0.2F, 0.01F, 0.1F}};
    rbir_moments moments[2];

    (void)state;
    second.planes = b.pixels;

    rbir_pair pair = rbir_pair_of(&first, &second, 0, 1);

    for (rbir_path path = RBIR_PATH_PORTABLE; path <= rbir_best_path(); path++) {
        int slot = path != RBIR_PATH_PORTABLE;

        rbir_vector_path = path;
        moments[slot] = (rbir_moments){0};
        RBIR_KERNEL(rbir_add_moments)(&pair, 0, 0, &workspace, &moments[slot]);
        RBIR_KERNEL(rbir_measure_differences)(&pair, 0, 0, &resampling, &workspace, cells[slot]);
        assert_true(cells[slot][CELLS - 1].peak[0] > 0);
        assert_memory_equal(&moments[0], &moments[slot], sizeof *moments);
        assert_memory_equal(cells[0], cells[slot], sizeof *cells);
    }
    free(a.pixels);
    free(b.pixels);
}

static void every_path_finds_the_same_misfits(void **state) {
    enum { WIDTH = 37, HEIGHT = 21, BLOCKS = 5 * 3 };
    test_drawing a = test_draw(1, WIDTH, HEIGHT), b = test_draw(2, WIDTH, HEIGHT);
    rbir_raster first = {.width = WIDTH, .height = HEIGHT, .planes = a.pixels}, second = first;
    rbir_prediction prediction = {
        .actual = &first,
        .blocks = {.span = {1, 1}, .left = -3, .across = 5, .down = 3, .steps = {16, 11}},
        .predicted = &second,
        .correction = {0.1F, -0.1F, 0.05F, 0.02F, -0.2F, 0.03F, 0.01F}};
    rbir_misfit misfits[2][BLOCKS];
    rbir_misfit_moments moments[2];

    (void)state;
    second.planes = b.pixels;
    for (rbir_path path = RBIR_PATH_PORTABLE; path <= rbir_best_path(); path++) {
        int slot = path != RBIR_PATH_PORTABLE;

        rbir_vector_path = path;
        moments[slot] = (rbir_misfit_moments){0};
        for (int i = 0; i < BLOCKS; i++) {
            RBIR_KERNEL(rbir_add_misfit_moments)(&prediction, i, &moments[slot]);
            misfits[slot][i] = RBIR_KERNEL(rbir_measure_misfit)(&prediction, i);
        }
        assert_true(misfits[slot][BLOCKS - 1].peak > 0);
        assert_memory_equal(&moments[0], &moments[slot], sizeof *moments);
        assert_memory_equal(misfits[0], misfits[slot], sizeof *misfits);
    }
    free(a.pixels);
    free(b.pixels);
}

/* The client's table stores mosaics. These are JPEG's values for pure red and for black. */
static void mosaics_are_in_ycbcr(void **state) {
    static rbir_picture picture;
    uint8_t mosaic[RBIR_MOSAIC_BYTES];

    (void)state;
    memset(picture.planes[0], 255, RBIR_PIXELS / RBIR_MOSAIC_SIDE);
    rbir_make_mosaic(&picture, mosaic);
    for (int cell = 0; cell < RBIR_MOSAIC_CELLS; cell++) {
        bool is_red = cell < RBIR_MOSAIC_SIDE;

        assert_int_equal(mosaic[cell], is_red ? 76 : 0);
        assert_int_equal(mosaic[RBIR_MOSAIC_CELLS + cell], is_red ? 85 : 128);
        assert_int_equal(mosaic[2 * RBIR_MOSAIC_CELLS + cell], is_red ? 255 : 128);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_dark_dot_anywhere_is_seen_at_any_size),
        cmocka_unit_test(the_source_has_more_detail_than_what_is_made_of_it),
        cmocka_unit_test(a_cancel_at_any_poll_ends_it),
        cmocka_unit_test(every_path_measures_the_same),
        cmocka_unit_test(every_path_finds_the_same_misfits),
        cmocka_unit_test(mosaics_are_in_ycbcr),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
