/* The stored form of regions, and matching, on sets that are made without pictures. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "regionsets.h"

static const rbir_box SQUARE = {0, 0, 1024, 1024};
static test_set a, b;
static rbir_region_entry first[RBIR_MAX_REGION_ENTRIES], second[RBIR_MAX_REGION_ENTRIES];

static rbir_shared_part match(void) {
    rbir_regionset a_view = test_view(&a), b_view = test_view(&b);

    assert_null(rbir_regionset_fault(a.bytes, a.size));
    assert_null(rbir_regionset_fault(b.bytes, b.size));
    return test_match(&a_view, &b_view);
}

static void assert_fault(size_t size, const char *words) {
    const char *fault = rbir_regionset_fault(a.bytes, size);

    assert_non_null(fault);
    assert_non_null(strstr(fault, words));
}

static void test_bytes_are_little_endian(void **state) {
    static const uint8_t bytes[] = {1, 2, 0, 0, 0, 3, 0, 0, 0, 4, 1, 0, 0,  5,  0,  1,
                                    0, 3, 2, 1, 8, 7, 6, 5, 4, 3, 2, 1, 13, 12, 11, 10};
    rbir_region_entry entry = {0x010203, 0x0a0b0c0d, UINT64_C(0x0102030405060708)};
    rbir_box frame = {2, 3, 260, 65541};
    rbir_regionset view = rbir_view_regionset(bytes, sizeof bytes);
    rbir_region_entry read = rbir_regionset_entry(&view, 0);

    (void)state;
    assert_int_equal(rbir_write_regionset(frame, &entry, 1, a.bytes), sizeof bytes);
    assert_memory_equal(a.bytes, bytes, sizeof bytes);
    assert_int_equal(view.count, 1);
    assert_memory_equal(&view.frame, &frame, sizeof frame);
    assert_memory_equal(&read, &entry, sizeof entry);
}

static void test_each_fault_is_named(void **state) {
    rbir_region_entry entries[] = {{7, 0, 1}, {7, 0, 2}, {7, 1, 2}, {7, 0, 3}, {7, 0, 4}};
    size_t size = rbir_write_regionset(SQUARE, entries, 4, a.bytes);

    (void)state;
    assert_null(rbir_regionset_fault(a.bytes, size));
    assert_null(rbir_regionset_fault(a.bytes, RBIR_REGIONSET_HEADER_BYTES));
    assert_fault(0, "header");
    assert_fault(RBIR_REGIONSET_HEADER_BYTES - 1, "header");
    assert_fault(size - 1, "last entry");
    assert_fault(RBIR_REGIONSET_BYTES(RBIR_MAX_REGION_ENTRIES + 1), "more than 4096");
    a.bytes[0] = RBIR_REGIONSET_VERSION + 1;
    assert_fault(size, "version");
    assert_fault(rbir_write_regionset(SQUARE, entries, 5, a.bytes), "A word has");
    assert_fault(rbir_write_regionset((rbir_box){5, 0, 5, 9}, entries, 0, a.bytes), "frame");
    assert_fault(rbir_write_regionset((rbir_box){0, -1, 5, 9}, entries, 0, a.bytes), "frame");
    entries[1] = entries[0];
    assert_fault(rbir_write_regionset(SQUARE, entries, 2, a.bytes), "repeated");
    entries[1].word = 6;
    assert_fault(rbir_write_regionset(SQUARE, entries, 2, a.bytes), "out of order");
}

static void test_integer_functions_follow_libm(void **state) {
    (void)state;
    for (int angle = -RBIR_TURN; angle <= RBIR_TURN; angle++) {
        assert_true(fabs(ldexp(rbir_sine(angle), -RBIR_SINE_BITS) -
                         sin(2 * M_PI * angle / RBIR_TURN)) < 3e-4);
        assert_int_equal(rbir_sine(-angle), -rbir_sine(angle));
    }
    for (uint64_t value = 1; value < UINT64_C(1) << 46; value += 1 + value / 97) {
        assert_true(fabs((double)rbir_log2(value) / RBIR_OCTAVE - log2((double)value)) < 0.02);
        assert_int_equal(rbir_square_root(value), (uint32_t)sqrt((double)value));
    }
    for (int logarithm = 12 * RBIR_OCTAVE; logarithm < 47 * RBIR_OCTAVE; logarithm++)
        assert_true(fabs((double)rbir_exp2(logarithm) / exp2((double)logarithm / RBIR_OCTAVE) - 1) <
                    0.004);
}

/* test_match checks the symmetry, and that the first check passes whatever matches. */
static void test_random_sets_keep_the_promises(void **state) {
    uint64_t seed = 1;
    int shared = 0, rounds = 1500;

    (void)state;
    for (int round = 0; round < rounds; round++) {
        test_related_sets(&seed, 80, &a, &b);
        shared += match().is_shared;
    }
    assert_in_range(shared, rounds / 5, rounds * 4 / 5);
}

static void test_boxes_follow_the_map(void **state) {
    uint64_t seed = 2;

    (void)state;
    for (int mirror = 0; mirror < 2; mirror++) {
        for (int index = 0; index < 200; index++) {
            first[index] = test_random_entry(&seed, 1 << RBIR_WORD_BITS, RBIR_POSE_UNITS);
            second[index] = test_halved_entry(first[index], mirror, 0, &seed);
        }
        test_write_set(SQUARE, first, 200, &a);
        test_write_set((rbir_box){1000, 0, 3048, 2048}, second, 200, &b);

        rbir_shared_part part = match();

        assert_in_range(part.matches, 195, 200);
        assert_int_equal(part.mirrored, mirror);
        assert_in_range(part.a_box.right - part.a_box.left, 1020, 1024);
        /* Units 100 to 612 and 300 to 812, of two pixels each. */
        assert_in_range(part.b_box.left, 1198, 1202);
        assert_in_range(part.b_box.right, 2222, 2226);
        assert_in_range(part.b_box.top, 598, 602);
        assert_in_range(part.b_box.bottom, 1622, 1626);
    }
}

/* Thirty regions of 250 are shared, in a band of this height and width. */
static bool matches_with_band(int width, int height, uint64_t lettering) {
    uint64_t seed = 3;

    for (int index = 0; index < 250; index++) {
        first[index] = test_random_entry(&seed, 1 << RBIR_WORD_BITS, RBIR_POSE_UNITS);
        second[index] = test_random_entry(&seed, 1 << RBIR_WORD_BITS, RBIR_POSE_UNITS);
        if (index < 30) {
            rbir_region_pose pose = rbir_unpack_pose(first[index].pose);

            pose.x = pose.x * width / RBIR_POSE_UNITS;
            pose.y = pose.y * height / RBIR_POSE_UNITS;
            first[index].pose = rbir_pack_pose(pose);
            first[index].signature = (first[index].signature & ~RBIR_LETTERING_BIT) | lettering;
            second[index] = first[index];
        }
    }
    test_write_set(SQUARE, first, 250, &a);
    test_write_set(SQUARE, second, 250, &b);
    return match().is_shared;
}

static void test_lettering_counts_only_as_a_badge(void **state) {
    (void)state;
    assert_true(matches_with_band(1000, 50, 0));
    assert_false(matches_with_band(1000, 50, RBIR_LETTERING_BIT));
    assert_false(matches_with_band(1000, 1000, RBIR_LETTERING_BIT));
    assert_true(matches_with_band(200, 200, RBIR_LETTERING_BIT));
}

/* In a band, four distinct regions of 250 are shared, and this many more that all look alike. */
static bool matches_beside_pattern(int alike, int band_height) {
    uint64_t seed = 5;

    for (int index = 0; index < 250; index++) {
        first[index] = test_random_entry(&seed, 1 << RBIR_WORD_BITS, RBIR_POSE_UNITS);
        first[index].signature &= ~RBIR_LETTERING_BIT;
        second[index] = test_random_entry(&seed, 1 << RBIR_WORD_BITS, RBIR_POSE_UNITS);
        second[index].signature &= ~RBIR_LETTERING_BIT;
        if (index >= 4 && index < 4 + alike)
            first[index].signature = 0;
        if (index < 4 + alike) {
            rbir_region_pose pose = rbir_unpack_pose(first[index].pose);

            pose.y %= band_height;
            first[index].pose = rbir_pack_pose(pose);
            second[index] = first[index];
        }
    }
    test_write_set(SQUARE, first, 250, &a);
    test_write_set(SQUARE, second, 250, &b);
    return match().is_shared;
}

static void test_a_shared_pattern_discounts_a_little_detail(void **state) {
    (void)state;
    assert_true(matches_beside_pattern(0, 20));
    assert_false(matches_beside_pattern(20, 20));
}

static void test_a_little_detail_does_not_count_if_scattered(void **state) {
    (void)state;
    assert_false(matches_beside_pattern(0, RBIR_POSE_UNITS));
}

/* Each entry pairs with four and agrees with all. Without bounds this would not end. */
static void test_the_largest_sets_of_one_region(void **state) {
    uint64_t seed = 4;

    (void)state;
    for (int spread = 1; spread <= RBIR_POSE_UNITS; spread *= 32) {
        for (int index = 0; index < RBIR_MAX_REGION_ENTRIES; index++) {
            first[index] = test_random_entry(&seed, 1, spread);
            first[index].word = index / RBIR_MAX_ENTRIES_PER_WORD;
            first[index].signature = index % RBIR_MAX_ENTRIES_PER_WORD;
        }
        test_write_set(SQUARE, first, RBIR_MAX_REGION_ENTRIES, &a);
        test_write_set(SQUARE, first + 1, RBIR_MAX_REGION_ENTRIES - 1, &b);
        assert_int_equal(test_view(&a).count, RBIR_MAX_REGION_ENTRIES);

        bool is_shared = match().is_shared;

        /* Regions at one place fix no map. */
        assert_true(spread > 1 || !is_shared);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_bytes_are_little_endian),
        cmocka_unit_test(test_each_fault_is_named),
        cmocka_unit_test(test_integer_functions_follow_libm),
        cmocka_unit_test(test_random_sets_keep_the_promises),
        cmocka_unit_test(test_boxes_follow_the_map),
        cmocka_unit_test(test_lettering_counts_only_as_a_badge),
        cmocka_unit_test(test_a_shared_pattern_discounts_a_little_detail),
        cmocka_unit_test(test_a_little_detail_does_not_count_if_scattered),
        cmocka_unit_test(test_the_largest_sets_of_one_region),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
