/*
 * Pins the picture and every scheme's signature for images of each kind, on every vector path.
 * A restore computes stored signatures anew, perhaps on another machine, so none may ever change.
 *
 * With RBIR_REPIN=1 in the environment, the test first writes the pinned values anew. That is for
 * a scheme or an image that is not yet released.
 */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/vector.h"
#include "image/image.h"
#include "image_files.h"
#include "digest.h"
#include "profiles.h"
#include "scheme/color/color.h"
#include "scheme/color/subject.h"
#include "scheme/pdq/pdq.h"

#define PINNED_FILE "test/unit/golden.txt"

/* Lossy, with alpha, 32 x 24. It is kept as bytes, since each encoder version makes other ones. */
static uint8_t lossy_webp[] = {
    0x52, 0x49, 0x46, 0x46, 0x60, 0x01, 0x00, 0x00, 0x57, 0x45, 0x42, 0x50, 0x56, 0x50, 0x38, 0x58,
    0x0a, 0x00, 0x00, 0x00, 0x10, 0x00, 0x00, 0x00, 0x1f, 0x00, 0x00, 0x17, 0x00, 0x00, 0x41, 0x4c,
    0x50, 0x48, 0x45, 0x00, 0x00, 0x00, 0x01, 0x0f, 0xf0, 0xc0, 0xff, 0x88, 0x88, 0xe0, 0xa4, 0xb6,
    0x6d, 0xab, 0x92, 0x57, 0x62, 0xff, 0x10, 0x85, 0x5c, 0xa4, 0x40, 0x22, 0x89, 0x72, 0x83, 0xf0,
    0xcb, 0x80, 0x66, 0x70, 0xa6, 0xe2, 0xbd, 0x0a, 0x11, 0xfd, 0x9f, 0x00, 0x7f, 0x16, 0x48, 0xf1,
    0x4b, 0x61, 0x46, 0x1a, 0x49, 0x43, 0x98, 0x87, 0xe0, 0x6b, 0xc4, 0x9b, 0xb9, 0xb3, 0x67, 0xcb,
    0x2c, 0x2b, 0x43, 0x13, 0xd6, 0x32, 0x5c, 0x53, 0xf0, 0x04, 0x00, 0x00, 0x56, 0x50, 0x38, 0x20,
    0xf4, 0x00, 0x00, 0x00, 0x70, 0x05, 0x00, 0x9d, 0x01, 0x2a, 0x20, 0x00, 0x18, 0x00, 0x3e, 0xed,
    0x6a, 0xaa, 0x4f, 0x29, 0xa6, 0x23, 0xa2, 0x30, 0x18, 0x08, 0x01, 0x30, 0x1d, 0x89, 0x6a, 0x00,
    0x78, 0x06, 0x23, 0x25, 0xb5, 0x96, 0x80, 0x01, 0x9b, 0xf3, 0x1a, 0x38, 0x9a, 0x6f, 0x71, 0x0c,
    0x4e, 0x5e, 0xff, 0xc0, 0x0d, 0xb8, 0x5b, 0x50, 0x00, 0xba, 0xa7, 0x81, 0xda, 0x2e, 0x75, 0xb7,
    0x92, 0x8c, 0xad, 0x2f, 0x9c, 0x3b, 0xe9, 0x46, 0x2e, 0x25, 0x7a, 0x7f, 0xdf, 0xee, 0xb6, 0x63,
    0xd0, 0x7b, 0x6c, 0x1c, 0xe3, 0xdc, 0xe6, 0xf2, 0x98, 0xb2, 0xfa, 0x82, 0xac, 0x85, 0xe8, 0x44,
    0x99, 0x1c, 0xac, 0x20, 0xe1, 0x3e, 0x4f, 0x63, 0xfe, 0xe7, 0xd0, 0x45, 0xc8, 0x19, 0x4c, 0x1b,
    0x8a, 0xef, 0xee, 0x45, 0x98, 0x68, 0xb2, 0x76, 0x4d, 0x7c, 0x7f, 0xa2, 0xe4, 0x5a, 0x6a, 0xdc,
    0x43, 0x33, 0x2e, 0x04, 0xe7, 0xaa, 0xa4, 0x65, 0xd3, 0xac, 0xb4, 0xc4, 0xfd, 0x98, 0x89, 0xb5,
    0xb6, 0x6a, 0x9a, 0xbb, 0x62, 0x89, 0x26, 0x43, 0xa7, 0xd7, 0x9e, 0x6b, 0xcb, 0x6e, 0xb5, 0xba,
    0x4d, 0xe6, 0x35, 0x6a, 0x80, 0x29, 0x07, 0x9d, 0x70, 0xbf, 0x2f, 0x47, 0xef, 0xb6, 0x9c, 0x3e,
    0x72, 0x77, 0xf7, 0xe2, 0x69, 0x4e, 0x81, 0x2d, 0x19, 0xf3, 0xc6, 0x1d, 0x53, 0x16, 0x15, 0x86,
    0x8f, 0xa2, 0xb2, 0xab, 0xec, 0xb0, 0xfd, 0x08, 0x1c, 0xd2, 0x8f, 0x37, 0x80, 0x89, 0x30, 0xaf,
    0x30, 0x68, 0xe0, 0x3e, 0x3d, 0x70, 0xca, 0x74, 0xed, 0xd4, 0x04, 0x3c, 0x79, 0xcf, 0x5d, 0x79,
    0xf8, 0x97, 0x2f, 0x63, 0xa1, 0x9c, 0xf9, 0x75, 0xf6, 0x24, 0x0b, 0x8e, 0x67, 0x58, 0x0d, 0xfd,
    0x90, 0x8f, 0x0e, 0x34, 0x11, 0x00, 0x00, 0x00};

static uint64_t subject_digest(rbir_reading *reading, const rbir_box *region) {
    rbir_raster raster = {.kind = RBIR_RASTER_RGBA, .choose_size = rbir_subject_choose_size};
    void *workspace = malloc(rbir_subject_workspace_bytes);
    uint8_t signature[RBIR_COLOR_BINS];

    assert_non_null(workspace);
    memset(workspace, 0x5b * (1 + (int)rbir_vector_path), rbir_subject_workspace_bytes);
    assert_int_equal(rbir_read_raster(reading, region, &raster), RBIR_OK);
    rbir_subject_colors(&raster, workspace, signature);
    assert_null(rbir_color_scheme.check(signature));
    free(workspace);
    free(raster.planes);
    return digest(signature, sizeof signature);
}

static void describe_file(FILE *out, const char *name, test_file file, const rbir_box *region) {
    static rbir_picture picture;
    rbir_pdq pdq;
    rbir_reading reading = {.bytes = file.bytes, .size = file.size};

    assert_int_equal(rbir_read_picture(&reading, region, &picture), RBIR_OK);
    fprintf(out, "%-22s pixels %016" PRIx64, name, digest(picture.planes, sizeof picture.planes));
    for (int number = 1; number <= RBIR_SCHEME_COLOR; number++) {
        const rbir_scheme *scheme = rbir_scheme_by_number(number);
        size_t bytes = (scheme->workspace_bytes / 64 + 1) * 64;
        void *workspace = aligned_alloc(64, bytes);
        uint8_t signature[RBIR_MAX_SIGNATURE_BYTES];

        /* What a workspace held before must not matter. */
        assert_non_null(workspace);
        memset(workspace, 0x5b * (1 + (int)rbir_vector_path), bytes);
        scheme->extract(&picture, workspace, signature);
        assert_null(scheme->check(signature));
        fprintf(out, " %s %016" PRIx64, scheme->name, digest(signature, scheme->bytes));
        free(workspace);
    }
    assert_int_equal(rbir_read_pdq(&reading, region, &pdq), RBIR_OK);
    fprintf(out, " pdq %016" PRIx64 " %d", digest(pdq.hashes, sizeof pdq.hashes), pdq.quality);
    fprintf(out, " subject %016" PRIx64 "\n", subject_digest(&reading, region));
}

/* Frees the drawing and the profile. */
static void describe(FILE *out, const char *name, test_drawing drawing, test_format format,
                     test_metadata metadata, const rbir_box *region) {
    test_file file = test_save(drawing, format, metadata);

    describe_file(out, name, file, region);
    free(file.bytes);
    free(drawing.pixels);
    free(metadata.profile.bytes);
}

static test_drawing white_logo(void) {
    test_drawing drawing = test_draw(40, 200, 200);

    for (int at = 0; at < 4 * 200 * 200; at++)
        drawing.pixels[at] = at % 4 < 3 || drawing.pixels[at] == 255 ? 255 : 0;
    return drawing;
}

/* An oval of a drawing, on a gray that darkens downward. */
static test_drawing product(void) {
    test_drawing drawing = test_draw(41, 300, 200);

    for (int y = 0, at = 0; y < 200; y++)
        for (int x = 0; x < 300; x++, at += 4)
            if ((x - 140) * (x - 140) + 2 * (y - 90) * (y - 90) > 80 * 80)
                memset(drawing.pixels + at, 250 - y / 5, 3);
    return drawing;
}

static void describe_all(FILE *out) {
    static const int sizes[][2] = {{1, 1},     {900, 2},     {64, 64},
                                   {515, 700}, {1031, 1100}, {2101, 2050}};
    const test_metadata none = {0};
    const rbir_box region = {21, 40, 200, 333};

    for (test_format format = TEST_JPEG; format < TEST_FORMATS; format++)
        if (format != TEST_WEBP)
            describe(out, test_format_name(format), test_draw(format, 301, 203), format, none,
                     NULL);
    describe_file(out, "webp", (test_file){lossy_webp, sizeof lossy_webp}, NULL);
    for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
        char name[40];

        (void)snprintf(name, sizeof name, "jpeg-%dx%d", sizes[i][0], sizes[i][1]);
        describe(out, name, test_draw(20 + i, sizes[i][0], sizes[i][1]), TEST_JPEG, none, NULL);
    }
    describe(out, "turned-region", test_draw(30, 384, 256), TEST_JPEG,
             (test_metadata){.orientation = 6}, &region);
    describe(out, "rgb-profile", test_draw(31, 384, 256), TEST_JPEG, test_curve_profile(false),
             NULL);
    describe(out, "gray-profile", test_draw(32, 384, 256), TEST_JPEG_GRAY, test_curve_profile(true),
             NULL);
    describe(out, "rgb-table-profile", test_draw(33, 384, 256), TEST_JPEG,
             test_table_profile(false), NULL);
    describe(out, "cmyk-profile", test_draw(34, 384, 256), TEST_JPEG_YCCK, test_table_profile(true),
             NULL);
    describe(out, "white-logo", white_logo(), TEST_PNG_ALPHA, none, NULL);
    describe(out, "product", product(), TEST_JPEG, none, NULL);
}

static void every_path_gives_the_pinned_values(void **state) {
    (void)state;
    for (rbir_path path = RBIR_PATH_PORTABLE; path <= rbir_best_path(); path++) {
        FILE *pinned = fopen(PINNED_FILE, "r");
        FILE *computed = tmpfile();
        char expected[256];
        char line[256];
        int differences = 0;

        assert_non_null(pinned);
        assert_non_null(computed);
        rbir_vector_path = path;
        describe_all(computed);
        rewind(computed);
        while (fgets(line, sizeof line, computed)) {
            assert_non_null(fgets(expected, sizeof expected, pinned));
            if (strcmp(line, expected) != 0) {
                print_error("%-8s %s%-8s %s", "pinned", expected, rbir_path_name(path), line);
                differences++;
            }
        }
        assert_int_equal(fgetc(pinned), EOF);
        fclose(pinned);
        fclose(computed);
        assert_int_equal(differences, 0);
    }
}

static int repin_if_asked(void **state) {
    (void)state;
    if (!getenv("RBIR_REPIN"))
        return 0;

    FILE *pinned = fopen(PINNED_FILE, "w");

    if (!pinned)
        return -1;
    describe_all(pinned);
    return fclose(pinned);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_path_gives_the_pinned_values)};

    return cmocka_run_group_tests(tests, repin_if_asked, NULL);
}
