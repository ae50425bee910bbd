/* Scheme copy, its sketcher and variants, and the correlation of two pictures. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "scheme/copy/correlation/correlation.h"
#include "scheme/copy/mellin_tables.h"
#include "image_files.h"
#include "scheme/copy/copy.h"
#include "seeded.h"

static void *workspace;

/* What a workspace held before must not matter. These bytes make floats NaN. */
static void *used_workspace(void) {
    return memset(workspace, 0xff, rbir_correlation_workspace_bytes);
}

static bool bit_of(const uint8_t *signature, int bit) {
    return signature[bit / 8] & 0x80 >> bit % 8;
}

static double share_of_differing_bits(const uint8_t *a, const uint8_t *b) {
    int count = 0;

    for (int bit = 0; bit < RBIR_COPY_BITS; bit++)
        count += bit_of(a, bit) != bit_of(b, bit);
    return (double)count / RBIR_COPY_BITS;
}

/* A square of a drawing, from its top left corner on, in one of the 8 orientations. */
static rbir_picture cut_from(uint32_t seed, int side, int orientation) {
    test_drawing drawing = test_draw(seed, 160, 160);
    rbir_picture picture = {.width = side, .height = side};

    for (int i = 0; i < RBIR_PIXELS; i++) {
        int x = orientation & 1 ? RBIR_SIDE - 1 - i % RBIR_SIDE : i % RBIR_SIDE;
        int y = orientation & 2 ? RBIR_SIDE - 1 - i / RBIR_SIDE : i / RBIR_SIDE;
        int row = (orientation & 4 ? x : y) * side / RBIR_SIDE;
        int column = (orientation & 4 ? y : x) * side / RBIR_SIDE;

        for (int channel = 0; channel < 3; channel++)
            picture.planes[channel][i] =
                drawing.pixels[4 * (row * drawing.width + column) + channel];
    }
    free(drawing.pixels);
    return picture;
}

/* Stripes, checks, dots and noise in black and white, of any shape: the extremes of every sum. */
static rbir_picture extreme(uint64_t *seed) {
    static const int32_t sides[] = {1, 2, 100, 128, 900, 65535};
    rbir_picture picture = {.width = sides[seeded_below(seed, 6)]};
    int across = seeded_below(seed, 65), down = seeded_below(seed, 2) * seeded_below(seed, 65);
    int white = 1 + seeded_below(seed, 64), noise = seeded_below(seed, 4) == 0 ? RBIR_SIDE : 1;

    picture.height = sides[seeded_below(seed, 6)];
    for (int i = 0; i < RBIR_PIXELS; i++) {
        int phase = i % RBIR_SIDE * across + i / RBIR_SIDE * down + seeded_below(seed, noise);

        for (int channel = 0; channel < 3; channel++)
            picture.planes[channel][i] = phase % RBIR_SIDE < white ? 255 : 0;
    }
    return picture;
}

static void tables_match_libm(void **state) {
    (void)state;
    for (int phase = 0; phase < 2; phase++)
        for (int frequency = 0; frequency < RBIR_FREQUENCIES; frequency++)
            for (int x = 0; x < RBIR_HALF_SIDE; x++)
                assert_int_equal(
                    rbir_mellin.down[phase][frequency][x],
                    lround(RBIR_WAVE_ONE *
                           cos(M_PI * (frequency * (x + 0.5) / RBIR_SIDE - phase / 2.0))));
    for (uint64_t square = 0; square <= UINT32_MAX; square += 1 + square / 1000)
        assert_int_equal(rbir_root(square), (uint32_t)sqrt((double)square));
}

static void weights_are_the_bits(void **state) {
    uint8_t signature[RBIR_COPY_BYTES];
    int32_t weights[RBIR_MAX_BINS];
    uint64_t seed = 1;

    (void)state;
    for (int i = 0; i < RBIR_COPY_BYTES; i++)
        signature[i] = seeded_below(&seed, 256);
    rbir_copy_scheme.weights(signature, weights);
    for (int bit = 0; bit < RBIR_COPY_BITS; bit++) {
        rbir_facet facet = rbir_copy_scheme.facet(bit);

        assert_int_equal(weights[facet.first_bin], !bit_of(signature, bit));
        assert_int_equal(weights[facet.first_bin + 1], bit_of(signature, bit));
    }
}

static void filter_lists_exactly_the_rows_within_the_limit(void **state) {
    enum {
        ROWS = RBIR_MAX_SKETCH_RUN - 3,
        HALF = RBIR_COPY_HEAD_BYTES,
        SPARE = RBIR_RUN_OVERREAD / HALF
    };
    static const double limits[] = {-1, 0, 0.1, 0.25, 0.38, 0.999, 1, INFINITY};
    static uint8_t rows[ROWS][RBIR_COPY_BYTES], heads[ROWS + SPARE][HALF],
        tails[ROWS + SPARE][HALF];
    const rbir_sketch_run run = {(uint8_t *)heads, (uint8_t *)tails, ROWS, NULL, 0, NULL, false};
    uint64_t prepared[RBIR_COPY_BYTES / 8], seed = 2;

    (void)state;
    /* Each row differs from the first in more bits, up to nearly all. */
    for (int row = 0; row < ROWS; row++) {
        uint8_t sketch[RBIR_COPY_BYTES];

        for (int bit = 0; bit < RBIR_COPY_BITS; bit++)
            rows[row][bit / 8] |= ((seeded_below(&seed, ROWS) < row) ^ (bit % 3 == 0)) << bit % 8;
        rbir_copy_scheme.sketcher->sketch(rows[row], sketch);
        memcpy(heads[row], sketch, HALF);
        memcpy(tails[row], sketch + HALF, HALF);
    }
    rbir_copy_scheme.sketcher->prepare(rows[0], prepared);
    for (rbir_path path = RBIR_PATH_PORTABLE; path <= rbir_best_path(); path++)
        for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
            rbir_candidate candidates[ROWS];
            int listed, expected = 0;

            rbir_vector_path = path;
            listed = rbir_copy_scheme.sketcher->filter(prepared, &run, limits[i], candidates);
            for (int row = 0; row < ROWS; row++) {
                double distance = share_of_differing_bits(rows[0], rows[row]);

                assert_true(rbir_copy_scheme.distance(rows[0], rows[row]) == distance);
                if (distance <= limits[i]) {
                    assert_true(expected < listed);
                    assert_int_equal(candidates[expected].row, row);
                    assert_true(candidates[expected++].bound == distance);
                }
            }
            assert_int_equal(listed, expected);
        }
}

static void orientation_changes_nearly_nothing(void **state) {
    rbir_picture upright = cut_from(3, RBIR_SIDE, 0);
    uint8_t own[RBIR_COPY_BYTES], other[RBIR_COPY_BYTES];

    (void)state;
    rbir_copy_scheme.extract(&upright, used_workspace(), own);
    for (int orientation = 1; orientation < 8; orientation++) {
        rbir_picture turned = cut_from(3, RBIR_SIDE, orientation);

        rbir_copy_scheme.extract(&turned, used_workspace(), other);
        assert_true(share_of_differing_bits(own, other) < 0.05);
        assert_true(rbir_correlation(&upright, &turned, used_workspace()) > 0.999);
    }
}

/* The portable path is the reference for the others, and each order for the other. */
static void check_pair(const rbir_picture *a, const rbir_picture *b) {
    uint8_t expected[RBIR_MAX_COPY_VARIANTS][RBIR_COPY_BYTES], own[RBIR_COPY_BYTES];
    uint8_t variants[RBIR_MAX_COPY_VARIANTS][RBIR_COPY_BYTES];
    double correlation;
    int count;

    rbir_vector_path = RBIR_PATH_PORTABLE;
    correlation = rbir_correlation(a, b, used_workspace());
    assert_true(correlation >= 0 && correlation <= 1);
    count = rbir_copy_variants(a, used_workspace(), expected);
    for (rbir_path path = RBIR_PATH_PORTABLE; path <= rbir_best_path(); path++) {
        rbir_vector_path = path;
        assert_true(rbir_correlation(b, a, used_workspace()) == correlation);
        assert_int_equal(rbir_copy_variants(a, used_workspace(), variants), count);
        assert_memory_equal(variants, expected, count * sizeof *variants);
        rbir_copy_scheme.extract(a, used_workspace(), own);
        assert_memory_equal(own, expected[0], sizeof own);
    }
}

static void every_path_and_order_gives_the_same(void **state) {
    uint64_t seed = 4;

    (void)state;
    for (int round = 0; round < 12; round++) {
        rbir_picture whole = cut_from(round, 160, 0),
                     part = cut_from(round, 100 + round, round % 8);
        rbir_picture first = extreme(&seed), second = extreme(&seed);

        check_pair(&whole, &part);
        check_pair(&first, round % 2 ? &second : &whole);
    }
}

/* The correlation is immutable in SQL, so no compiler or processor may change a bit of it. */
static void correlations_are_pinned(void **state) {
    rbir_picture whole = cut_from(5, 160, 0), part = cut_from(5, 110, 5),
                 other = cut_from(6, 160, 0);

    (void)state;
    assert_true(rbir_correlation(&whole, &part, used_workspace()) == 0x1.683086p-1);
    assert_true(rbir_correlation(&whole, &other, used_workspace()) == 0x1.ece258p-5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_match_libm),
        cmocka_unit_test(weights_are_the_bits),
        cmocka_unit_test(filter_lists_exactly_the_rows_within_the_limit),
        cmocka_unit_test(orientation_changes_nearly_nothing),
        cmocka_unit_test(every_path_and_order_gives_the_same),
        cmocka_unit_test(correlations_are_pinned),
    };
    int failures;

    workspace = aligned_alloc(64, rbir_correlation_workspace_bytes);
    failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(workspace);
    return failures;
}
