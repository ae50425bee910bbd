/* Scheme photo's extraction and distance, and the arithmetic beneath them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "scheme/photo/theme.h"
#include "feature/weights.h"
#include "scheme/photo/photo.h"
#include "scheme/scheme.h"
#include "shapes.h"

#define FACET RBIR_PHOTO_FACET_BINS
#define RED rbir_nearest_color[31 << 10]
#define BLUE rbir_nearest_color[31]

typedef struct signature {
    uint8_t color[FACET], region_color[FACET], pattern[FACET], theme[FACET];
} signature;

static rbir_picture picture;

static signature extract(void) {
    static _Alignas(64) rbir_photo_workspace workspace;
    static int filling;
    signature made;

    memset(&workspace, filling += 0x35, sizeof workspace);
    rbir_photo_scheme.extract(&picture, &workspace, (uint8_t *)&made);
    assert_null(rbir_photo_scheme.check((uint8_t *)&made));
    return made;
}

static double distance(signature a, signature b) {
    return rbir_photo_scheme.distance((uint8_t *)&a, (uint8_t *)&b);
}

/* Each facet's weight lies in anything from one bin to all. */
static signature random_signature(uint64_t *seed) {
    signature made = {0};

    for (int first = 0; first < RBIR_PHOTO_BINS; first += FACET) {
        int start = seeded_below(seed, FACET), bins = 1 << seeded_below(seed, 7);

        for (int unit = 0; unit < RBIR_PHOTO_TOTAL; unit++)
            ((uint8_t *)&made)[first + (start + seeded_below(seed, bins)) % FACET]++;
    }
    return made;
}

static void roots_are_rounded_down(void **state) {
    static uint16_t values[1 << 16];

    (void)state;
    for (int i = 0; i < 1 << 16; i++)
        values[i] = (uint16_t)i;
    RBIR_KERNEL(rbir_take_roots)(values, 1 << 16);
    for (int i = 0; i < 1 << 16; i++)
        assert_in_range(i, values[i] * values[i], values[i] * (values[i] + 2));
}

static void the_largest_remainders_are_rounded_up(void **state) {
    uint64_t seed = 1;

    (void)state;
    for (int round = 0; round < 500; round++) {
        int count = 1 + seeded_below(&seed, RBIR_MAX_SHARES);
        int range = 1 << seeded_below(&seed, 17);
        uint16_t shares[RBIR_MAX_SHARES];
        uint8_t weights[RBIR_MAX_SHARES];
        int sum = 0, total = 0, least_raised = INT32_MAX, most_dropped = 0;

        for (int i = 0; i < count; i++)
            sum += shares[i] = (uint16_t)(seeded_below(&seed, range) | (i == 0));
        RBIR_KERNEL(rbir_apportion)(shares, count, 255, weights);
        for (int i = 0; i < count; i++) {
            int raise = weights[i] - shares[i] * 255 / sum, remainder = shares[i] * 255 % sum;

            assert_in_range(raise, 0, remainder > 0);
            if (raise && remainder < least_raised)
                least_raised = remainder;
            if (!raise && remainder > most_dropped)
                most_dropped = remainder;
            total += weights[i];
        }
        assert_int_equal(total, 255);
        assert_true(least_raised >= most_dropped);
    }
}

static void no_layer_can_overflow(void **state) {
    const struct {
        const rbir_theme_layer *layer;
        int inputs, outputs, largest_input;
    } layers[] = {{&rbir_to_traits, RBIR_CELL_MEASURES, RBIR_TRAITS, 255},
                  {&rbir_to_words, RBIR_TRAITS, RBIR_WORDS, 8191},
                  {&rbir_to_themes, RBIR_WORDS + RBIR_FINE_PATTERNS, RBIR_THEMES, 255}};

    (void)state;
    for (int k = 0; k < 3; k++)
        for (int output = 0; output < layers[k].outputs; output++) {
            int64_t bound = llabs(layers[k].layer->biases[output]);

            for (int i = 0; i < layers[k].inputs; i++)
                bound +=
                    (int64_t)layers[k].largest_input *
                    abs(layers[k].layer->weights[(i / 2 * layers[k].outputs + output) * 2 + i % 2]);
            assert_true(bound <= INT32_MAX);
        }
}

static int heaviest(const uint8_t *weights) {
    int bin = 0;

    for (int i = 1; i < FACET; i++)
        bin = weights[i] > weights[bin] ? i : bin;
    return bin;
}

static void a_flat_color_weighs_most_in_its_own_bin(void **state) {
    (void)state;
    for (int bin = 0; bin < RBIR_PHOTO_COLORS; bin++) {
        paint_all(&picture, rbir_photo_scheme.bin_color(bin));

        signature flat = extract();

        assert_int_equal(heaviest(flat.color), bin);
        assert_memory_equal(flat.region_color, flat.color, FACET);
    }
}

/* Without the dither, all the weight would leap at each border between two bins. */
static void weight_passes_from_bin_to_bin_gradually(void **state) {
    signature before = {0};

    (void)state;
    for (int blue = 0; blue < 256; blue++) {
        int moved = 0;

        paint_all(&picture, 0x609000 | blue);

        signature after = extract();

        for (int bin = 0; bin < FACET; bin++)
            moved += abs(after.color[bin] - before.color[bin]);
        assert_true(blue == 0 || moved / 2 < RBIR_PHOTO_TOTAL / 2);
        before = after;
    }
}

/* Areas of 1 to 3 have roots of 1 to 1.732, or 93.3 to 161.7. */
static void colors_count_by_the_root_of_their_area(void **state) {
    (void)state;
    paint_all(&picture, 0x0000ff);
    paint_box(&picture, 0, 0, RBIR_SIDE / 4, RBIR_SIDE, 0xff0000);

    signature made = extract();

    assert_int_equal(made.color[RED], 93);
    assert_int_equal(made.color[BLUE], 162);
}

static void regions_favor_the_subject_over_its_ground(void **state) {
    (void)state;
    paint_all(&picture, 0xffffff);
    paint_disc(&picture, 40, 80, 12, 0xff0000);

    signature made = extract();

    assert_true(made.region_color[RED] > 2 * made.color[RED]);
}

static void mirroring_changes_no_color_pattern_or_theme(void **state) {
    uint64_t seed = 2;

    (void)state;
    for (int round = 0; round < 10; round++) {
        paint_jumble(&picture, &seed);

        rbir_picture original = picture;
        signature before = extract();

        for (int plane = 0; plane < 3; plane++)
            for (int i = 0; i < RBIR_PIXELS; i++)
                picture.planes[plane][i] = original.planes[plane][i ^ (RBIR_SIDE - 1)];

        signature after = extract();

        assert_memory_equal(before.color, after.color, FACET);
        assert_memory_equal(before.pattern, after.pattern, FACET);
        assert_memory_equal(before.theme, after.theme, FACET);
    }
}

static void every_path_extracts_the_same(void **state) {
    uint64_t seed = 3;

    (void)state;
    for (int round = 0; round < 40; round++) {
        paint_jumble(&picture, &seed);
        rbir_vector_path = RBIR_PATH_PORTABLE;

        signature portable = extract();

        while (rbir_vector_path < rbir_best_path()) {
            rbir_vector_path++;

            signature other = extract();

            assert_memory_equal(&portable, &other, sizeof other);
        }
    }
}

static void the_distance_is_the_embeddings_and_a_metric(void **state) {
    uint64_t seed = 4;

    (void)state;
    for (int round = 0; round < 3000; round++) {
        signature a = random_signature(&seed), b = random_signature(&seed);
        signature c = random_signature(&seed);
        int32_t of_a[RBIR_PHOTO_TERMS], of_b[RBIR_PHOTO_TERMS];
        int sum = 0;

        rbir_vector_path = (rbir_path)(round % ((int)rbir_best_path() + 1));
        rbir_photo_embed((uint8_t *)&a, of_a);
        rbir_photo_embed((uint8_t *)&b, of_b);
        for (int i = 0; i < RBIR_PHOTO_TERMS; i++)
            sum += abs(of_a[i] - of_b[i]);
        assert_true(distance(a, b) == (double)sum / RBIR_PHOTO_SCALE);
        assert_true(distance(a, b) == distance(b, a) && distance(a, a) == 0);
        assert_true(distance(a, b) <= distance(a, c) + distance(c, b) + 1e-15);
    }
}

static void the_greatest_distance_is_one(void **state) {
    const signature first = {{255}, {255}, {255}, {255}};
    const signature last = {{[63] = 255}, {[63] = 255}, {[63] = 255}, {[63] = 255}};

    (void)state;
    assert_true(distance(first, last) == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(roots_are_rounded_down),
        cmocka_unit_test(the_largest_remainders_are_rounded_up),
        cmocka_unit_test(no_layer_can_overflow),
        cmocka_unit_test(a_flat_color_weighs_most_in_its_own_bin),
        cmocka_unit_test(weight_passes_from_bin_to_bin_gradually),
        cmocka_unit_test(colors_count_by_the_root_of_their_area),
        cmocka_unit_test(regions_favor_the_subject_over_its_ground),
        cmocka_unit_test(mirroring_changes_no_color_pattern_or_theme),
        cmocka_unit_test(every_path_extracts_the_same),
        cmocka_unit_test(the_distance_is_the_embeddings_and_a_metric),
        cmocka_unit_test(the_greatest_distance_is_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
