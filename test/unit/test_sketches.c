/* Sketches: their bounds against exact distances, and their bytes against the release's. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "digest.h"
#include "emd/l1.h"
#include "emd/slices.h"
#include "scheme/color/color.h"
#include "scheme/paper/paper.h"
#include "scheme/photo/generated/sketch_tables.h"
#include "scheme/photo/sketch.h"
#include "scheme/sketch.h"
#include "seeded.h"

#define ROWS 300
#define FAMILIES 10

typedef struct subject {
    const rbir_scheme *scheme;
    const rbir_sketcher *sketcher;
    /* Changes a signature of zeros into a random one, and any other into a near one. */
    void (*vary)(uint8_t *signature, uint64_t *seed);
    double near; /* a limit that only near signatures keep */
    uint64_t digest;
} subject;

static void vary_paper(uint8_t *signature, uint64_t *seed) {
    bool is_new = rbir_paper_scheme.check(signature) != NULL;

    for (int flips = is_new ? 1 << seeded_below(seed, 9) : seeded_below(seed, 6);
         flips > 0 || rbir_paper_scheme.check(signature); flips--) {
        int bit = seeded_below(seed, RBIR_PAPER_BITS);

        signature[bit / 8] ^= 0x80 >> bit % 8;
    }
}

static void vary_color(uint8_t *signature, uint64_t *seed) {
    bool is_new = rbir_color_scheme.check(signature) != NULL;
    rbir_color_mix mix = {0};

    for (int bin = 0; bin < RBIR_COLOR_BINS; bin++)
        mix.amounts[bin] = signature[bin];
    for (int added = is_new ? 1 << seeded_below(seed, 7) : seeded_below(seed, 4); added > 0;
         added--) {
        int bin = seeded_below(seed, RBIR_COLOR_BINS);

        mix.amounts[bin] += 1 + seeded_below(seed, 40);
    }
    rbir_color_of_mix(&mix, signature);
}

/* Few moves leave most weight in one bin, where sketch bytes clamp; single ones test rounding. */
static void vary_photo(uint8_t *signature, uint64_t *seed) {
    bool is_new = rbir_photo_scheme.check(signature) != NULL;

    for (int facet = 0; facet < RBIR_PHOTO_FACETS; facet++, signature += RBIR_PHOTO_FACET_BINS) {
        if (is_new)
            signature[seeded_below(seed, RBIR_PHOTO_FACET_BINS)] = RBIR_PHOTO_TOTAL;
        for (int moves = 1 << seeded_below(seed, is_new ? 16 : 5); moves > 0; moves--) {
            uint8_t *from = &signature[seeded_below(seed, RBIR_PHOTO_FACET_BINS)];

            if (*from > 0) {
                --*from;
                signature[seeded_below(seed, RBIR_PHOTO_FACET_BINS)]++;
            }
        }
    }
}

static uint8_t signatures[ROWS][RBIR_MAX_SIGNATURE_BYTES];
static uint8_t heads[ROWS * RBIR_MAX_SKETCH_BYTES];
static uint8_t tails[ROWS * RBIR_MAX_SKETCH_BYTES];
static uint8_t sketches[ROWS][RBIR_MAX_SKETCH_BYTES];
static float floor_of_run;
static const rbir_sketch_run run = {heads + 1, tails + 1, ROWS, NULL, 0, &floor_of_run, true};

static void draw_rows(const subject *s, uint64_t *seed) {
    size_t head_bytes = s->sketcher->head_bytes;
    size_t tail_bytes = s->sketcher->tail_bytes;

    memset(signatures, 0, sizeof signatures);
    for (int row = 0; row < ROWS; row++) {
        uint8_t *sketch = sketches[row], unpacked[RBIR_MAX_SKETCH_BYTES];

        if (row >= FAMILIES)
            memcpy(signatures[row], signatures[seeded_below(seed, row)], s->scheme->bytes);
        s->vary(signatures[row], seed);
        assert_null(s->scheme->check(signatures[row]));
        s->sketcher->sketch(signatures[row], sketch);
        if (s->sketcher->is_packed) {
            rbir_pack(sketch, (int)head_bytes / 2, s->sketcher->light,
                      heads + 1 + row * head_bytes / 2);
            rbir_unpack(heads + 1 + row * head_bytes / 2, (int)head_bytes / 2, s->sketcher->light,
                        unpacked);
            assert_memory_equal(unpacked, sketch, head_bytes);
        } else {
            memcpy(heads + 1 + row * head_bytes, sketch, head_bytes);
        }
        memcpy(tails + 1 + row * tail_bytes, sketch + head_bytes, tail_bytes);
    }
}

/* Returns how many rows beyond the limit the filter listed. */
static int check_filter(const subject *s, const void *prepared, const double *distances,
                        double limit) {
    rbir_candidate listed[ROWS];
    rbir_candidate again[ROWS];
    int next = 0;
    int needless = 0;

    rbir_vector_path = RBIR_PATH_PORTABLE;
    int count = s->sketcher->filter(prepared, &run, limit, listed);
    for (int row = 0; row < ROWS; row++) {
        if (next < count && listed[next].row == row) {
            assert_true(listed[next].bound >= 0 && listed[next].bound <= distances[row]);
            needless += distances[row] > limit;
            next++;
        } else {
            assert_true(distances[row] > limit);
        }
    }
    assert_int_equal(next, count);

    while (rbir_vector_path < rbir_best_path()) {
        rbir_vector_path++;
        assert_int_equal(s->sketcher->filter(prepared, &run, limit, again), count);
        assert_memory_equal(again, listed, sizeof *listed * count);
    }
    return needless;
}

/* Of some rows that do not include the query, which is one of the first. */
static void check_floor(const subject *s, const void *prepared, const double *distances,
                        uint64_t *seed) {
    int first = 2 * FAMILIES + seeded_below(seed, ROWS / 2);
    rbir_sketch_run part = run;
    rbir_candidate listed[ROWS];
    float least = INFINITY;

    part.heads += first * s->sketcher->head_bytes / 2;
    part.count = 1 + seeded_below(seed, 40);
    s->sketcher->filter(prepared, &part, INFINITY, listed);
    for (int row = 0; row < part.count; row++) {
        assert_true(listed[row].bound <= distances[first + row]);
        least = fminf(least, listed[row].bound);
    }
    for (rbir_path path = RBIR_PATH_PORTABLE; path <= rbir_best_path(); path++) {
        rbir_vector_path = path;
        floor_of_run = -1;
        s->sketcher->filter(prepared, &part, 0, listed);
        assert_true(floor_of_run == least);
    }
}

static void check_bound_of_l1(const subject *s, const void *prepared, int query, int row,
                              double distance) {
    uint8_t point[RBIR_MAX_SKETCH_BYTES];
    int l1 = 0;

    memcpy(point, sketches[query], sizeof point);
    if (s->sketcher->locate)
        s->sketcher->locate(prepared, point);
    for (int i = 0; i < s->sketcher->head_bytes; i++)
        l1 += abs(point[i] - sketches[row][i]) * RBIR_PACKED_ONE * RBIR_LIGHT_ONE /
              (i < s->sketcher->light ? RBIR_LIGHT_ONE : RBIR_PACKED_ONE);
    assert_true(s->sketcher->bound_of_l1(prepared, l1 / RBIR_LIGHT_ONE) <= distance);
}

static void no_row_within_the_limit_is_lost(void **state) {
    const subject *s = *state;
    void *prepared = malloc(s->sketcher->prepared_bytes);
    uint64_t seed = 3;
    int queries = 0;
    int needless = 0;

    for (int table = 0; table < 8; table++) {
        draw_rows(s, &seed);
        for (int query = 0; query < 2 * FAMILIES; query++, queries++) {
            double distances[ROWS];

            s->sketcher->prepare(signatures[query], prepared);
            for (int row = 0; row < ROWS; row++) {
                distances[row] = s->scheme->distance(signatures[query], signatures[row]);
                if (s->sketcher->bound_of_l1)
                    check_bound_of_l1(s, prepared, query, row, distances[row]);
            }
            if (s->sketcher->gives_floor)
                check_floor(s, prepared, distances, &seed);
            check_filter(s, prepared, distances, -1);
            check_filter(s, prepared, distances, 0);
            check_filter(s, prepared, distances, 1e300);
            check_filter(s, prepared, distances, INFINITY);
            /* A row exactly at the limit is the hardest to keep. */
            for (int i = 0; i < 10; i++)
                check_filter(s, prepared, distances, distances[seeded_below(&seed, ROWS)]);
            needless += check_filter(s, prepared, distances, s->near);
        }
    }
    free(prepared);
    assert_in_range(needless, 0, queries * ROWS / 20);
}

/*
 * Stored indexes hold sketches, so another sketch needs another SKGRAPH_VERSION and a migration.
 * The digests are those of release 0.1.0, but for the packed sketch of photo.
 */
static void sketches_are_those_of_stored_indexes(void **state) {
    const subject *s = *state;
    uint64_t seed = 7, hash = 0;

    for (int table = 0; table < 4; table++) {
        draw_rows(s, &seed);
        hash = 3 * hash + digest(run.heads, (size_t)ROWS * s->sketcher->head_bytes /
                                                (s->sketcher->is_packed ? 2 : 1));
        hash = 3 * hash + digest(run.tails, (size_t)ROWS * s->sketcher->tail_bytes);
    }
    assert_int_equal(hash, s->digest);
}

/* A group needs no rounding if it holds only leaves of themes, from a whole step on. */
static void the_rounding_of_a_photo_sketch_fits_in_four_bits(void **state) {
    bool is_rounded[RBIR_SKETCH_GROUPS] = {false};
    int half_steps = 1; /* of the excess */

    (void)state;
    assert_int_equal(rbir_photo_trees[RBIR_PHOTO_FACETS - 1].leaf, RBIR_SKETCH_STEP);
    for (int term = 0; term < RBIR_PHOTO_TERMS; term++)
        is_rounded[rbir_sketch_groups[term]] |=
            term / RBIR_PHOTO_FACET_BINS != RBIR_PHOTO_FACETS - 1;
    for (int group = 0; group < RBIR_SKETCH_GROUPS; group++)
        half_steps += is_rounded[group] || rbir_sketch_offsets[group] % RBIR_SKETCH_STEP != 0;
    assert_in_range(half_steps, 1, 2 * 15);
}

static void vary_pdq(uint8_t *signature, uint64_t *seed) {
    for (int flips = seeded_below(seed, 60); flips > 0; flips--)
        signature[seeded_below(seed, rbir_pdq_scheme.bytes)] ^= 1 << seeded_below(seed, 8);
}

static void vary_copy(uint8_t *signature, uint64_t *seed) {
    for (int i = 0; i < rbir_copy_scheme.bytes; i++)
        signature[i] = seeded_below(seed, 256);
}

static void slices_are_those_of_page_format_2(void **state) {
    static rbir_slices pages[RBIR_SLICE_PAGES];
    uint8_t signature[RBIR_MAX_SIGNATURE_BYTES];
    uint64_t seed = 7;

    (void)state;
    for (int row = 0; row < RBIR_SLICE_ROWS; row++) {
        vary_copy(signature, &seed);
        for (int number = 0; number < RBIR_SLICE_PAGES; number++)
            rbir_put_in_slices(&pages[number], number, row, signature);
    }
    assert_int_equal(digest(pages, sizeof pages), UINT64_C(0xaf1e30efe51799e4));
}

static void many_l1_distances_are_the_single_ones(void **state) {
    enum { COUNT = 5 * RBIR_L1_MANY_COUNT, LONGEST = 256 };
    uint8_t point[LONGEST], vectors[COUNT * LONGEST];
    uint64_t seed = 5;

    (void)state;
    for (int bytes = RBIR_L1_MANY_BYTES; bytes <= LONGEST; bytes += RBIR_L1_MANY_BYTES) {
        uint16_t expected[COUNT] = {0}, distances[COUNT], prices[COUNT] = {0};
        int least = 0;

        /* The first vector lies as far off as can be, and the last equals the second. */
        for (int at = 0; at < bytes; at++) {
            point[at] = seeded_below(&seed, 2) * UINT8_MAX;
            vectors[at] = ~point[at];
            for (int i = 1; i < COUNT; i++)
                vectors[i * bytes + at] =
                    i < COUNT - 1 ? seeded_below(&seed, 256) : vectors[bytes + at];
            for (int i = 0; i < COUNT; i++)
                expected[i] += abs(point[at] - vectors[i * bytes + at]);
        }
        for (int i = 2; i < COUNT - 1; i++)
            prices[i] = (uint16_t)seeded_below(&seed, 1000);
        for (int i = 0; i < COUNT; i++)
            least = expected[i] + prices[i] < expected[least] + prices[least] ? i : least;
        for (rbir_path path = RBIR_PATH_PORTABLE; path <= rbir_best_path(); path++) {
            rbir_vector_path = path;
            RBIR_KERNEL(rbir_l1_to_many)(point, vectors, bytes, COUNT, distances);
            assert_memory_equal(distances, expected, sizeof distances);
            assert_int_equal(RBIR_KERNEL(rbir_place_of_least)(distances, prices, COUNT), least);
        }
    }
}

int main(void) {
    subject paper = {&rbir_paper_scheme, &rbir_paper_sketcher, vary_paper, 5,
                     UINT64_C(0xe36ca9c99dc13abd)};
    subject color = {&rbir_color_scheme, &rbir_color_sketcher, vary_color, 5,
                     UINT64_C(0xf68a36f35664c1d1)};
    subject photo = {&rbir_photo_scheme, &rbir_photo_sketcher, vary_photo, 0.05,
                     UINT64_C(0x35cbc50a30168915)};
    subject released_photo = {&rbir_photo_scheme, &rbir_released_photo_sketcher, vary_photo, 0.05,
                              UINT64_C(0x58d273cc168b1fc)};
    subject copy = {&rbir_copy_scheme, rbir_copy_scheme.sketcher, vary_copy, 0,
                    UINT64_C(0x95011d821b27b911)};
    subject pdq = {&rbir_pdq_scheme, rbir_pdq_scheme.sketcher, vary_pdq, 0.05, 0};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(no_row_within_the_limit_is_lost, &paper),
        cmocka_unit_test_prestate(no_row_within_the_limit_is_lost, &color),
        cmocka_unit_test_prestate(no_row_within_the_limit_is_lost, &photo),
        cmocka_unit_test_prestate(no_row_within_the_limit_is_lost, &pdq),
        cmocka_unit_test_prestate(no_row_within_the_limit_is_lost, &released_photo),
        cmocka_unit_test(the_rounding_of_a_photo_sketch_fits_in_four_bits),
        cmocka_unit_test_prestate(sketches_are_those_of_stored_indexes, &paper),
        cmocka_unit_test_prestate(sketches_are_those_of_stored_indexes, &color),
        cmocka_unit_test_prestate(sketches_are_those_of_stored_indexes, &photo),
        cmocka_unit_test_prestate(sketches_are_those_of_stored_indexes, &released_photo),
        cmocka_unit_test_prestate(sketches_are_those_of_stored_indexes, &copy),
        cmocka_unit_test(slices_are_those_of_page_format_2),
        cmocka_unit_test(many_l1_distances_are_the_single_ones),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
