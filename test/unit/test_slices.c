/* Bit slices, against counting the differing bits one by one. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "emd/slices.h"
#include "seeded.h"

#define BITS (RBIR_SLICE_PAGES * RBIR_SLICE_PAGE_BITS)

static uint8_t strings[RBIR_SLICE_ROWS][BITS / 8];
static rbir_slices pages[RBIR_SLICE_PAGES];

/* Each slice page's share has its own density of ones, often none, all or about half. */
static void draw(uint8_t *string, uint64_t *seed) {
    static const int densities[] = {0, 100, 50, 50, 50, 3, 25, 75, 97};

    memset(string, 0, BITS / 8);
    for (int number = 0; number < RBIR_SLICE_PAGES; number++) {
        int percent = densities[seeded_below(seed, sizeof densities / sizeof *densities)];

        for (int bit = number * RBIR_SLICE_PAGE_BITS; bit < (number + 1) * RBIR_SLICE_PAGE_BITS;
             bit++)
            string[bit / 8] |= (seeded_below(seed, 100) < percent) << bit % 8;
    }
}

/* Over whatever the slice pages held before. */
static void fill_sheets(uint64_t *seed) {
    for (int row = 0; row < RBIR_SLICE_ROWS; row++) {
        draw(strings[row], seed);
        for (int number = 0; number < RBIR_SLICE_PAGES; number++)
            rbir_put_in_slices(&pages[number], number, row, strings[row]);
    }
}

static int differing(const uint8_t *a, const uint8_t *b, int bits) {
    int count = 0;

    for (int bit = 0; bit < bits; bit++)
        count += (a[bit / 8] ^ b[bit / 8]) >> bit % 8 & 1;
    return count;
}

static void check_search(const uint8_t *query, int radius) {
    rbir_slice_query parts[RBIR_SLICE_PAGES];
    rbir_tally tallies[RBIR_PATH_AVX512 + 1];

    rbir_prepare_slice_queries(query, RBIR_SLICE_PAGES, radius, parts);
    for (int number = 0; number < RBIR_SLICE_PAGES; number++) {
        rbir_slice expected = {0};
        bool is_any_near = false;

        assert_in_range(parts[number].count, 0, RBIR_SLICE_PAGE_BITS / 2);
        for (int row = 0; row < RBIR_SLICE_ROWS; row++) {
            bool is_near =
                differing(query, strings[row], (number + 1) * RBIR_SLICE_PAGE_BITS) <= radius;

            expected[row / 8] |= is_near << row % 8;
            is_any_near |= is_near;
        }
        for (rbir_path path = RBIR_PATH_PORTABLE; path <= rbir_best_path(); path++) {
            rbir_fetcher next = {&pages[number], parts[number].offsets};

            rbir_vector_path = path;
            assert_int_equal(RBIR_KERNEL(rbir_tally_slices)(&parts[number], number == 0,
                                                            &pages[number], &next, &tallies[path]),
                             is_any_near);
            assert_memory_equal(tallies[path].near, expected, sizeof expected);
            assert_in_range(next.offsets - parts[number].offsets, 0, RBIR_FETCHED_BY_TALLY);
        }
    }
}

static void the_near_rows_are_those_within_the_radius(void **state) {
    uint64_t seed = 1;

    (void)state;
    for (int round = 0; round < 40; round++) {
        uint8_t query[BITS / 8];

        fill_sheets(&seed);
        draw(query, &seed);

        int of_a_row = differing(query, strings[seeded_below(&seed, RBIR_SLICE_ROWS)], BITS);
        check_search(query, of_a_row);
        check_search(query, of_a_row > 0 ? of_a_row - 1 : 0);
        check_search(strings[round], 0);
        check_search(query, round % 2 ? 512 : seeded_below(&seed, 100));
    }
}

static void a_sheet_holds_its_rows_and_no_others(void **state) {
    uint64_t seed = 2;

    (void)state;
    fill_sheets(&seed);
    for (int row = 0; row < RBIR_SLICE_ROWS; row++) {
        int bit = row % BITS;

        strings[row][bit / 8] ^= 1 << bit % 8;
        for (int number = 0; number < RBIR_SLICE_PAGES; number++)
            assert_int_equal(rbir_slices_hold(&pages[number], number, row, strings[row]),
                             number != bit / RBIR_SLICE_PAGE_BITS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_near_rows_are_those_within_the_radius),
        cmocka_unit_test(a_sheet_holds_its_rows_and_no_others),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
