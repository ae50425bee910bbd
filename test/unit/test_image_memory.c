/*
 * Fails each allocation of a reading in turn, in the libraries too. A lack of memory must never be
 * taken for a fault of the image, which try_extract_signature would store as NULL, nor change a
 * pixel.
 */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <webp/decode.h>

#include "frame_files.h"
#include "image/frames.h"
#include "profiles.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define REAL(name) "__interceptor_" name
#endif
#endif
#ifndef REAL
#define REAL(name) "__libc_" name
#endif

void *real_malloc(size_t size) __asm__(REAL("malloc"));
void *real_calloc(size_t count, size_t size) __asm__(REAL("calloc"));
void *real_realloc(void *memory, size_t size) __asm__(REAL("realloc"));

/* Every library's calls come here, some of them before a sanitizer has started. */
#define REPLACEMENT __attribute__((visibility("default"), no_sanitize("address")))

static long until_failure = -1; /* negative once it has come */

__attribute__((no_sanitize("address"))) static bool fails(void) {
    if (until_failure < 0 || until_failure-- > 0)
        return false;
    errno = ENOMEM;
    return true;
}

/* libwebp before 1.4 cannot bear to lose this one. The reading makes sure of room for it first. */
#define WEBP_TABLE_BYTES 512
static bool spares_webp_table;

REPLACEMENT void *malloc(size_t size) {
    return !(spares_webp_table && size == WEBP_TABLE_BYTES) && fails() ? NULL : real_malloc(size);
}

REPLACEMENT void *calloc(size_t nmemb, size_t size) {
    return fails() ? NULL : real_calloc(nmemb, size);
}

REPLACEMENT void *realloc(void *ptr, size_t size) {
    return fails() ? NULL : real_realloc(ptr, size);
}

/* What libtiff holds when its lists of tags cannot grow is given up. */
const char *leaks_to_pass_over(void) __asm__("__lsan_default_suppressions");
REPLACEMENT const char *leaks_to_pass_over(void) {
    return "leak:libtiff.so";
}

#define SIDE 20

typedef struct results {
    rbir_picture picture;
    size_t thumbnail_size;
    uint8_t last_frame[RBIR_RASTER_RGBA * SIDE * SIDE];
} results;

static rbir_status read_still(rbir_reading *reading, results *into) {
    rbir_thumbnail thumbnail = {0};
    rbir_status status = rbir_read_thumbnail(reading, SIDE, &thumbnail, &into->picture);

    into->thumbnail_size = thumbnail.size;
    free(thumbnail.bytes);
    return status;
}

static rbir_status read_frames(rbir_reading *reading, results *into) {
    rbir_raster raster = {.kind = RBIR_RASTER_RGBA, .width = SIDE, .height = SIDE};
    rbir_frames frames;
    rbir_status status = rbir_open_frames(reading, &frames);

    for (int i = 0; i < frames.count && status == RBIR_OK; i++)
        status = rbir_read_next_frame(&frames, &raster);
    if (status == RBIR_OK && raster.planes)
        memcpy(into->last_frame, raster.planes, sizeof into->last_frame);
    rbir_close_frames(&frames);
    free(raster.planes);
    return status;
}

/* The layer keeps what it has made of a profile. With another date, it is a new one. */
static void renew_profile(test_file file) {
    enum { DATE_TO_SIGNATURE = 12 };
    static uint32_t date;

    for (size_t at = DATE_TO_SIGNATURE; at + 4 <= file.size; at++)
        if (memcmp(file.bytes + at, "acsp", 4) == 0)
            memcpy(file.bytes + at - DATE_TO_SIGNATURE, &date, sizeof date);
    date++;
}

/* Frees the file. */
static void fail_each_allocation(const char *name, test_file file,
                                 rbir_status (*read)(rbir_reading *, results *)) {
    static results expected;
    static results found;
    rbir_reading reading = {.bytes = file.bytes, .size = file.size};
    int refusals = 0;

    memset(&expected, 0, sizeof expected);
    assert_int_equal(read(&reading, &expected), RBIR_OK);
    spares_webp_table = strcmp(reading.format, "webp") == 0 && WebPGetDecoderVersion() < 0x010400;
    for (long allocation = 0; until_failure < 0; allocation++) {
        renew_profile(file);
        memset(&found, 0, sizeof found);
        until_failure = allocation;

        rbir_status status = read(&reading, &found);

        if (status == RBIR_NO_MEMORY)
            refusals++;
        else if (status != RBIR_OK || memcmp(&found, &expected, sizeof found) != 0)
            fail_msg("%s, allocation %ld: %s", name, allocation,
                     status == RBIR_OK ? "other pixels" : reading.message);
    }
    until_failure = -1;
    assert_true(refusals > 5);
    free(file.bytes);
}

static test_drawing drawing;

static void in_every_format(void **state) {
    (void)state;
    for (test_format format = TEST_JPEG; format < TEST_FORMATS; format++)
        fail_each_allocation(
            test_format_name(format),
            test_save(drawing, format, (test_metadata){.orientation = format == TEST_JPEG ? 6 : 0}),
            read_still);
    for (test_tiff_kind kind = 0; kind < TEST_TIFF_KINDS; kind++)
        fail_each_allocation("tiff",
                             test_save_tiff(&drawing, 1, kind, (test_metadata){.orientation = 6}),
                             read_still);
}

static void with_every_kind_of_profile(void **state) {
    (void)state;
    test_metadata curve = test_curve_profile(false);
    test_metadata gray = test_curve_profile(true);
    test_metadata inks = test_table_profile(true);

    fail_each_allocation("rgb", test_save(drawing, TEST_JPEG, curve), read_still);
    fail_each_allocation("gray", test_save(drawing, TEST_JPEG_GRAY, gray), read_still);
    fail_each_allocation("cmyk", test_save(drawing, TEST_JPEG_CMYK, inks), read_still);
    fail_each_allocation("png", test_save(drawing, TEST_PNG, curve), read_still);
    fail_each_allocation("tiff", test_save_tiff(&drawing, 1, TEST_TIFF_STRIPS, curve), read_still);
    free(curve.profile.bytes);
    free(gray.profile.bytes);
    free(inks.profile.bytes);
}

static void in_later_frames(void **state) {
    (void)state;
    const test_drawing pages[] = {drawing, {drawing.pixels, 9, 7}};
    const test_frame frames[] = {{.drawing = pages[0]}, {.drawing = pages[1], .left = 2}};

    fail_each_allocation("gif", test_save_gif_frames(frames, 2), read_frames);
    fail_each_allocation("png", test_save_png_frames(frames, 2), read_frames);
    fail_each_allocation("webp", test_save_webp_frames(frames, 2), read_frames);
    fail_each_allocation("tiff", test_save_tiff(pages, 2, TEST_TIFF_STRIPS, (test_metadata){0}),
                         read_frames);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_every_format),
        cmocka_unit_test(with_every_kind_of_profile),
        cmocka_unit_test(in_later_frames),
    };

    drawing = test_draw(1, 40, 24);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
