/* Extraction of regions from drawn scenes whose geometry is known, on every vector path. */
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#include <cmocka.h>

#include "digest.h"
#include "regions/extract.h"
#include "regions/points.h"
#include "regionsets.h"

#define STORE RBIR_REGIONS_TO_STORE
#define ASK RBIR_REGIONS_TO_ASK

/* The gray at a place of an endless scene. Places count 256ths of a pixel. */
typedef int (*scene)(int32_t x, int32_t y);

/* A frame of a scene: where its corner lies, in pixels, and the steps along its axes, in 256ths. */
typedef struct view {
    scene gray;
    int32_t width, height;
    int32_t left, top;
    int32_t xx, xy, yx, yy;
} view;

static test_set a, b;

static int lattice_noise(uint32_t x, uint32_t y) {
    uint32_t hash = (x * 0x9e3779b1U ^ y * 0x85ebca6bU) * 0xc2b2ae35U;

    return (int)((hash ^ hash >> 15) * 0x27d4eb2fU >> 24);
}

/* Like clouds or rock: detail at every scale. */
static int terrain(int32_t x, int32_t y) {
    int sum = 0;

    for (int shift = 2; shift < 6; shift++) {
        int32_t u = (x >> shift) + 7919 * shift, v = (y >> shift) + 104729 * shift;

        for (int corner = 0; corner < 4; corner++)
            sum += lattice_noise((u >> 8) + corner % 2, (v >> 8) + corner / 2) *
                   (corner % 2 ? u & 255 : 256 - (u & 255)) *
                   (corner / 2 ? v & 255 : 256 - (v & 255));
    }
    return sum >> 18;
}

/* Lines of text in an alphabet of 32 letters, each of 3 x 5 squares. */
static int text(int32_t x, int32_t y) {
    uint32_t column = (uint32_t)x >> 10, row = (uint32_t)y >> 10;
    int letter = lattice_noise(column / 4, row / 8) % 32;

    return column % 4 < 3 && row % 8 < 5 && lattice_noise(letter, row % 8 * 3 + column % 4) < 150
               ? 0
               : 255;
}

/* One caption over scenes that differ from one multiple of 1,000 pixels to the next. */
static int captioned(int32_t x, int32_t y) {
    return y >> 8 >= 256 && y >> 8 < 320 ? text(x % (1000 << 8), y) : terrain(x, y);
}

/* Strong fine grain over faint large forms. Shrinking leaves only the forms. */
static int gravel(int32_t x, int32_t y) {
    return terrain(x / 3, y / 3) / 3 + lattice_noise(x >> 9, y >> 9) * 2 / 3;
}

static int thumbnail_of_gravel(int32_t x, int32_t y) {
    int sum = 0;

    for (int index = 0; index < 36; index++)
        sum += gravel(x + (index % 6 - 3) * 256 + 128, y + (index / 6 - 3) * 256 + 128);
    return sum / 36;
}

/* One ornate frame around scenes that differ from one multiple of 1,000 pixels to the next. */
static int framed(int32_t x, int32_t y) {
    int32_t across = x % (1000 << 8);
    bool is_inside = abs((across >> 8) - 240) < 200 && abs((y >> 8) - 180) < 140;

    return terrain(is_inside ? x : across, y);
}

static int checkers(int32_t x, int32_t y) {
    return (x >> 11 ^ y >> 11) & 1 ? 255 : 0;
}

static int grain(int32_t x, int32_t y) {
    return lattice_noise(x >> 9, y >> 9) & 1 ? 255 : 0;
}

static int ramp(int32_t x, int32_t y) {
    return (x + y) >> 11;
}

static view upright(scene gray, int32_t left, int32_t top, int32_t width, int32_t height) {
    return (view){gray, width, height, left, top, 256, 0, 0, 256};
}

static uint8_t *render(view seen, rbir_raster_size size) {
    uint8_t *pixels = malloc((size_t)size.width * size.height);

    test_require(pixels != NULL);
    for (int64_t row = 0; row < size.height; row++)
        for (int64_t column = 0; column < size.width; column++) {
            int64_t x = (2 * column + 1) * 128 * seen.width / size.width;
            int64_t y = (2 * row + 1) * 128 * seen.height / size.height;

            pixels[row * size.width + column] =
                (uint8_t)seen.gray(256 * seen.left + (int32_t)((seen.xx * x + seen.xy * y) / 256),
                                   256 * seen.top + (int32_t)((seen.yx * x + seen.yy * y) / 256));
        }
    return pixels;
}

/* The workspace is misaligned, holds rubbish and ends where it may, so that ASan sees overruns. */
static void extract_raster(const uint8_t *pixels, rbir_box frame, rbir_region_purpose purpose,
                           test_set *set) {
    size_t bytes = rbir_extract_workspace_bytes(
        rbir_region_raster_size(frame.right - frame.left, frame.bottom - frame.top, purpose));
    char *workspace = malloc(bytes + 1);

    test_require(workspace != NULL);
    memset(workspace, 0x5b * (1 + (int)rbir_vector_path), bytes + 1);
    set->size = rbir_extract_regionset(pixels, frame, purpose, workspace + 1, set->bytes);
    free(workspace);
    assert_null(rbir_regionset_fault(set->bytes, set->size));
    assert_in_range(test_view(set).count, 0,
                    purpose == ASK ? RBIR_ASKED_ENTRIES : RBIR_STORED_ENTRIES);
}

static void extract(view seen, rbir_region_purpose purpose, test_set *set) {
    uint8_t *pixels = render(seen, rbir_region_raster_size(seen.width, seen.height, purpose));

    extract_raster(pixels, (rbir_box){0, 0, seen.width, seen.height}, purpose, set);
    free(pixels);
}

static rbir_shared_part match(void) {
    rbir_regionset a_view = test_view(&a), b_view = test_view(&b);

    return test_match(&a_view, &b_view);
}

static rbir_shared_part match_view(view seen, rbir_region_purpose purpose) {
    extract(seen, purpose, &b);
    return match();
}

static void assert_box_near(rbir_box box, rbir_box wanted) {
    assert_true(abs(box.left - wanted.left) <= 3 && abs(box.top - wanted.top) <= 3);
    assert_true(abs(box.right - wanted.right) <= 3 && abs(box.bottom - wanted.bottom) <= 3);
}

/* The scale-normalized response to a Gaussian blob peaks at the blob's own sigma. */
static void test_a_blob_is_found_at_its_place_and_scale(void **state) {
    static uint8_t pixels[160][200];
    static rbir_points points;
    rbir_raster_size size = {200, 160};
    void *workspace = malloc(rbir_points_workspace_bytes(size));

    (void)state;
    for (int step = 0; step < 9; step++) {
        double sigma = 2 * pow(1.25, step), x = 97.3 + step, y = 81.6;

        for (int row = 0; row < size.height; row++)
            for (int column = 0; column < size.width; column++)
                pixels[row][column] =
                    (uint8_t)(20.5 + 200 * exp(-pow(hypot(column - x, row - y) / sigma, 2) / 2));
        rbir_choose_points((uint8_t *)pixels, size, STORE, workspace, &points);
        assert_true(points.count > 0);

        rbir_keypoint best = points.points[0].keypoint;

        assert_true(hypot(best.x / 256.0 - x, best.y / 256.0 - y) < sigma / 10);
        assert_true(fabs((double)best.scale / RBIR_OCTAVE - log2(sigma)) < 0.15);
    }
    free(workspace);
}

static void test_edits_are_found_and_placed(void **state) {
    static const struct {
        view seen;
        rbir_box box;
        bool mirrored;
    } edits[] = {
        {{terrain, 160, 120, 200, 90, 256, 0, 0, 256}, {200, 90, 360, 210}, false}, /* a ninth */
        {{terrain, 240, 180, 300, 50, -256, 0, 0, 256}, {60, 50, 300, 230}, true},  /* mirrored */
        {{terrain, 180, 240, 300, 50, 0, -256, 256, 0}, {60, 50, 300, 230}, false}, /* turned */
        {{terrain, 200, 150, 200, 20, 205, -154, 154, 205},
         {110, 20, 360, 260},
         false},                                                                  /* tilted */
        {{terrain, 300, 180, 10, 20, 205, 0, 0, 256}, {10, 20, 250, 200}, false}, /* stretched */
        {{terrain, 160, 120, 0, 0, 768, 0, 0, 768}, {0, 0, 480, 360}, false},     /* shrunk */
    };

    (void)state;
    extract(upright(terrain, 0, 0, 480, 360), STORE, &a);
    for (size_t index = 0; index < sizeof edits / sizeof edits[0]; index++) {
        rbir_shared_part part = match_view(edits[index].seen, ASK);

        assert_true(part.is_shared);
        assert_int_equal(part.mirrored, edits[index].mirrored);
        assert_box_near(part.a_box, edits[index].box);
        assert_box_near(part.b_box,
                        (rbir_box){0, 0, edits[index].seen.width, edits[index].seen.height});
    }
    /* Words do not change with mirroring, so two stored sets match too. */
    assert_true(match_view(edits[1].seen, STORE).mirrored);
    assert_false(match_view(upright(terrain, 500, 0, 480, 360), ASK).is_shared);
}

static void test_a_thumbnail_of_a_grainy_picture_is_found(void **state) {
    (void)state;
    extract(upright(gravel, 0, 0, 480, 360), STORE, &a);
    assert_true(
        match_view((view){thumbnail_of_gravel, 80, 60, 0, 0, 1536, 0, 0, 1536}, ASK).is_shared);
}

static void test_a_match_follows_a_change_of_the_frame_alone(void **state) {
    view seen = upright(terrain, 0, 0, 480, 360);
    uint8_t *pixels = render(seen, (rbir_raster_size){480, 360});

    (void)state;
    extract(seen, ASK, &b);
    for (int32_t left = 0; left <= 50; left += 50) {
        extract_raster(pixels, (rbir_box){left, 0, left + 480, 360}, STORE, &a);
        assert_box_near(match().a_box, (rbir_box){left, 0, left + 480, 360});
    }
    free(pixels);
}

static void test_shared_lettering_is_no_shared_part(void **state) {
    (void)state;
    extract(upright(captioned, 0, 0, 480, 360), STORE, &a);
    assert_false(match_view(upright(captioned, 1000, 0, 480, 360), ASK).is_shared);
    extract(upright(text, 0, 0, 480, 360), STORE, &a);
    assert_false(match_view(upright(text, 0, 640, 480, 360), ASK).is_shared);
    assert_true(match_view(upright(text, 100, 60, 300, 240), ASK).is_shared);
}

static void test_a_shared_frame_is_no_shared_part(void **state) {
    (void)state;
    extract(upright(framed, 0, 0, 480, 360), STORE, &a);
    for (int32_t left = 1000; left <= 4000; left += 1000)
        assert_false(match_view(upright(framed, left, 0, 480, 360), ASK).is_shared);
    assert_true(match_view(upright(framed, 30, 20, 400, 300), ASK).is_shared);
}

static void test_a_featureless_picture_has_no_regions(void **state) {
    (void)state;
    extract(upright(ramp, 0, 0, 480, 360), STORE, &a);
    assert_int_equal(test_view(&a).count, 0);
    assert_false(match_view(upright(ramp, 0, 0, 480, 360), ASK).is_shared);
}

static void test_every_shape_gives_a_valid_set(void **state) {
    static const int32_t sizes[][2] = {{1, 1},  {3, 4},       {4, 4},       {17, 16},   {33, 5},
                                       {9, 65}, {1000000, 1}, {1, 1000000}, {5000, 12}, {12, 900}};

    (void)state;
    for (size_t index = 0; index < sizeof sizes / sizeof sizes[0]; index++) {
        view seen = upright(grain, 0, 0, sizes[index][0], sizes[index][1]);

        extract(seen, STORE, &a);
        match_view(seen, ASK);
    }
}

static void test_a_repeating_pattern_gives_few_entries(void **state) {
    (void)state;
    extract(upright(checkers, 0, 0, 480, 360), STORE, &a);
    match_view(upright(checkers, 0, 0, 480, 360), ASK);
    assert_in_range(test_view(&a).count, 1, RBIR_STORED_ENTRIES / 2);
}

static uint64_t digest_of_file(test_file file, const rbir_box *region,
                               rbir_region_purpose purpose) {
    rbir_reading reading = {.bytes = file.bytes, .size = file.size};
    rbir_raster raster = {.kind = RBIR_RASTER_GRAY,
                          .detail = RBIR_DETAIL_FAST,
                          .choose_size =
                              purpose == ASK ? rbir_choose_size_to_ask : rbir_choose_size_to_store};

    assert_int_equal(rbir_read_raster(&reading, region, &raster), RBIR_OK);
    extract_raster(raster.planes, raster.box, purpose, &a);
    free(raster.planes);
    assert_true(test_view(&a).count > 20);
    return digest(a.bytes, a.size);
}

static test_file file_of(view seen, test_format format) {
    uint8_t *gray = render(seen, (rbir_raster_size){seen.width, seen.height});
    test_drawing drawing = {malloc((size_t)4 * seen.width * seen.height), seen.width, seen.height};

    test_require(drawing.pixels != NULL);
    for (int index = 0; index < 4 * seen.width * seen.height; index++)
        drawing.pixels[index] = index % 4 == 3 ? 255 : gray[index / 4];

    test_file file = test_save(drawing, format, (test_metadata){0});

    free(drawing.pixels);
    free(gray);
    return file;
}

/* A restore extracts stored sets anew, perhaps on another machine, so these may never change. */
static void test_sets_are_pinned_on_every_path(void **state) {
    static const char *const pinned[] = {
        "52293898587f88e9 9410a40b3f60499a",
        "03db17422f92e4d3 62dc4af1ee43b4b9",
        "d23f735596080868 9127e275a03378ec",
        "c11ccfbe53397125 b84fde5c1fa9d521",
    };
    test_file files[] = {
        file_of(upright(captioned, 0, 0, 1100, 700), TEST_JPEG),
        file_of(upright(terrain, 0, 0, 121, 197), TEST_PNG),
        file_of(upright(text, 0, 0, 1440, 80), TEST_PNG),
        file_of(upright(grain, 0, 0, 400, 400), TEST_PNG),
    };

    (void)state;
    for (size_t index = 0; index < sizeof files / sizeof files[0]; index++) {
        for (rbir_path path = RBIR_PATH_PORTABLE; path <= rbir_best_path(); path++) {
            char found[64];

            rbir_vector_path = path;

            uint64_t stored = digest_of_file(files[index], NULL, STORE);
            uint64_t asked =
                digest_of_file(files[index], index == 1 ? &(rbir_box){9, 30, 120, 190} : NULL, ASK);

            snprintf(found, sizeof found, "%016" PRIx64 " %016" PRIx64, stored, asked);
            assert_string_equal(found, pinned[index]);
        }
        free(files[index].bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_blob_is_found_at_its_place_and_scale),
        cmocka_unit_test(test_edits_are_found_and_placed),
        cmocka_unit_test(test_a_thumbnail_of_a_grainy_picture_is_found),
        cmocka_unit_test(test_a_match_follows_a_change_of_the_frame_alone),
        cmocka_unit_test(test_shared_lettering_is_no_shared_part),
        cmocka_unit_test(test_a_shared_frame_is_no_shared_part),
        cmocka_unit_test(test_a_featureless_picture_has_no_regions),
        cmocka_unit_test(test_every_shape_gives_a_valid_set),
        cmocka_unit_test(test_a_repeating_pattern_gives_few_entries),
        cmocka_unit_test(test_sets_are_pinned_on_every_path),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
