/* Scanning postings on every vector path, against the distances that they were made with. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "regions/pairs.h"
#include "regions/postings.h"
#include "seeded.h"

#define MOST 70

/* The two are 64 bits apart, so a posting near one is far from the other. */
static const rbir_region_entry entries[] = {{.signature = 0x0123456789ABCDEF},
                                            {.signature = ~UINT64_C(0x0123456789ABCDEF)}};

static void finds_the_agreeing_postings_of_a_word(void **state) {
    uint64_t seed = 1;

    (void)state;
    for (int trial = 0; trial < 3000; trial++) {
        int count = seeded_below(&seed, MOST), expected_count = 0;
        /* Keys on both sides of the sign bit. */
        uint32_t key = 0x7FFFFFE0, first = key + seeded_below(&seed, MOST);
        rbir_posting_search search = {first, first + seeded_below(&seed, 40), entries,
                                      1 + trial % 2};
        rbir_posting *postings = malloc(count * sizeof *postings + 1);
        uint16_t expected[MOST], found[MOST];

        for (int at = 0; at < count; at++) {
            int entry = seeded_below(&seed, 2);
            int distance = RBIR_AGREEING_BITS - 2 + seeded_below(&seed, 5);
            uint64_t flipped = ((UINT64_C(1) << distance) - 1)
                               << seeded_below(&seed, 65 - distance);

            key += seeded_below(&seed, 3);
            postings[at] = (rbir_posting){key, UINT32_MAX, entries[entry].signature ^ flipped};
            if (key >= search.first_key && key <= search.last_key && entry < search.entry_count &&
                distance <= RBIR_AGREEING_BITS)
                expected[expected_count++] = at;
        }
        for (int path = RBIR_PATH_PORTABLE; path <= (int)rbir_best_path(); path++) {
            rbir_vector_path = path;
            assert_int_equal(RBIR_KERNEL(rbir_find_agreeing)(postings, count, &search, found),
                             expected_count);
            assert_memory_equal(found, expected, expected_count * sizeof *found);
        }
        free(postings);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_the_agreeing_postings_of_a_word)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
