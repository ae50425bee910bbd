/*
 * Chunks on which versions of libpng differ. Each file must be read as the plain one that version
 * 1.6.39 takes it for. tools/cross-check runs this against a newer version too.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <png.h>

#include "frame_files.h"
#include "image/image.h"
#include "profiles.h"

#define START_BYTES 33

static test_drawing drawing;

static void copy_profile_chunk(FILE *out, test_metadata metadata, bool is_spoiled) {
    test_file file = test_save(drawing, TEST_PNG, metadata);
    uint8_t *chunk = file.bytes + START_BYTES;

    assert_memory_equal(chunk + 4, "iCCP", 4);
    if (is_spoiled)
        memset(chunk + 16, 0xff, 16);
    test_write_png_chunk(out, "iCCP", chunk + 8, png_get_uint_32(chunk));
    free(metadata.profile.bytes);
    free(file.bytes);
}

/* A chunk is named by four letters, or by a word of that length for one of the profiles. */
static void write_chunk(FILE *out, const char *name) {
    const uint8_t *key = drawing.pixels;

    if (memcmp(name, "wide", 4) == 0 || memcmp(name, "junk", 4) == 0)
        copy_profile_chunk(out, test_curve_profile(false), name[0] == 'j');
    else if (memcmp(name, "inky", 4) == 0)
        copy_profile_chunk(out, test_table_profile(false), false);
    else
        test_write_png_chunk(out, name, (uint8_t[]){0, key[0], 0, key[1], 0, key[2]}, 6);
}

/* Reads an RGB file with these chunks before its pixels. */
static rbir_status read_with(const char *names, rbir_picture *picture) {
    test_file plain = test_save(drawing, TEST_PNG, (test_metadata){0});
    char *bytes;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);

    assert_non_null(out);
    fwrite(plain.bytes, START_BYTES, 1, out);
    for (size_t at = 0; at < strlen(names); at += 5)
        write_chunk(out, names + at);
    fwrite(plain.bytes + START_BYTES, plain.size - START_BYTES, 1, out);
    assert_int_equal(fclose(out), 0);

    rbir_reading reading = {.bytes = (uint8_t *)bytes, .size = size};
    rbir_status status = rbir_read_picture(&reading, NULL, picture);

    free(bytes);
    free(plain.bytes);
    return status;
}

static bool are_alike(const char *names, const char *others) {
    static rbir_picture picture;
    static rbir_picture other;

    assert_int_equal(read_with(names, &picture), RBIR_OK);
    assert_int_equal(read_with(others, &other), RBIR_OK);
    return memcmp(&picture, &other, sizeof picture) == 0;
}

static void chunks_that_the_pixels_do_not_need_are_passed_over(void **state) {
    (void)state;
    assert_true(are_alike("abcd", ""));
    assert_true(are_alike("abCd aBcD", ""));
    assert_true(are_alike("sRGB gAMA cICP acTL fcTL fdAT wide", "wide"));
    assert_true(are_alike("PLTE PLTE", ""));
}

static void the_last_profile_counts_unless_one_is_bad_or_late(void **state) {
    (void)state;
    assert_false(are_alike("wide", ""));
    assert_false(are_alike("wide", "inky"));
    assert_true(are_alike("inky wide", "wide"));
    assert_true(are_alike("wide junk", ""));
    assert_true(are_alike("junk wide", ""));
    assert_true(are_alike("wide iCCP", "wide"));
    assert_true(are_alike("PLTE wide", ""));
    assert_true(are_alike("tRNS PLTE wide", "tRNS"));
}

/* Version 1.6.39 would announce an alpha channel, and then give rows without one. */
static void a_suggested_palette_leaves_transparency_alone(void **state) {
    (void)state;
    assert_false(are_alike("tRNS", ""));
    assert_true(are_alike("tRNS PLTE", "tRNS"));
}

static void a_chunk_that_might_be_needed_is_refused(void **state) {
    (void)state;
    static rbir_picture picture;

    assert_int_equal(read_with("ABCD", &picture), RBIR_IMAGE_DAMAGED);
    assert_int_equal(read_with("ABcd", &picture), RBIR_IMAGE_DAMAGED);
    assert_int_equal(read_with("ab1d", &picture), RBIR_IMAGE_DAMAGED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chunks_that_the_pixels_do_not_need_are_passed_over),
        cmocka_unit_test(the_last_profile_counts_unless_one_is_bad_or_late),
        cmocka_unit_test(a_suggested_palette_leaves_transparency_alone),
        cmocka_unit_test(a_chunk_that_might_be_needed_is_refused),
    };

    drawing = test_draw(1, 40, 24);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
