/* PDQ and the subject's colors, on rasters of awkward sizes and patterns and on every path. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "scheme/color/background.h"
#include "scheme/color/color.h"
#include "scheme/color/subject.h"
#include "scheme/pdq/pdq.h"
#include "seeded.h"

/* Squares of black and white give the greatest sums, and the smallest of them the most steps. */
static void pdq_is_the_same_on_every_path_at_every_size(void **state) {
    uint64_t seed = 1;

    (void)state;
    for (int width = 1; width <= 530; width++) {
        int height = 1 + seeded_below(&seed, 530), square = 1 + seeded_below(&seed, width);
        rbir_raster gray = {.box = {0, 0, width, height}, .planes = malloc((size_t)width * height)};
        rbir_pdq first, other;

        rbir_pdq_choose_size(&gray);
        for (int y = 0, at = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                gray.planes[at++] = (x / square + y / square) % 2 ? 255 : 0;
        rbir_vector_path = RBIR_PATH_PORTABLE;
        rbir_pdq_describe(&gray, &first);
        assert_in_range(first.quality, 0, 100);
        while (rbir_vector_path < rbir_best_path()) {
            rbir_vector_path++;
            rbir_pdq_describe(&gray, &other);
            assert_memory_equal(&first, &other, sizeof first);
        }
        free(gray.planes);
    }
}

/* Specks make a maze for the flood, and a raster of only specks has no background. */
static void specks_on_white_are_the_subject(void **state) {
    static uint8_t planes[4][RBIR_SUBJECT_PIXELS];
    static rbir_background_workspace workspace;
    rbir_raster raster = {.planes = (uint8_t *)planes};
    int red = rbir_dithered_color(255, 0, 0, 0);
    uint64_t seed = 2;

    (void)state;
    for (int percent = 1; percent <= 100; percent += percent < 20 ? 6 : 75) {
        memset(planes, 255, sizeof planes);
        for (int at = 0; at < RBIR_SUBJECT_PIXELS; at++)
            if (seeded_below(&seed, 100) < percent)
                planes[1][at] = planes[2][at] = 0;
        for (rbir_path path = RBIR_PATH_PORTABLE; path <= rbir_best_path(); path++) {
            uint8_t signature[RBIR_COLOR_BINS];

            rbir_vector_path = path;
            rbir_subject_colors(&raster, &workspace, signature);
            assert_null(rbir_color_scheme.check(signature));
            assert_in_range(signature[red], 240, 255);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pdq_is_the_same_on_every_path_at_every_size),
        cmocka_unit_test(specks_on_white_are_the_subject),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
