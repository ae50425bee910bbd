/* Rasters, decoded pixels and the cache of samples. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/vector.h"
#include "digest.h"
#include "frame_files.h"
#include "image/image.h"
#include "profiles.h"

static const test_metadata none;

static rbir_reading reading_of(test_file file) {
    return (rbir_reading){.bytes = file.bytes, .size = file.size};
}

static size_t bytes_of(const rbir_raster *raster) {
    return (size_t)raster->kind * raster->width * raster->height;
}

static rbir_raster read_raster(rbir_reading reading, const rbir_box *region, rbir_raster raster) {
    assert_int_equal(rbir_read_raster(&reading, region, &raster), RBIR_OK);
    return raster;
}

static rbir_raster fine(rbir_raster_kind kind, int width, int height) {
    return (rbir_raster){
        .kind = kind, .detail = RBIR_DETAIL_FINE, .width = width, .height = height};
}

/* Frees both. */
static void assert_same(rbir_raster a, rbir_raster b) {
    assert_int_equal(bytes_of(&a), bytes_of(&b));
    assert_memory_equal(a.planes, b.planes, bytes_of(&a));
    free(a.planes);
    free(b.planes);
}

static double tent(int sample, int output, int samples, int outputs) {
    double ratio = (double)samples / outputs;

    return fmax(0, 1 - fabs(sample + 0.5 - (output + 0.5) * ratio) / fmax(ratio, 1));
}

/* One pixel of an RGBA raster, straight from the definition. */
static double filtered(test_drawing drawing, const rbir_raster *raster, int plane, int x, int y) {
    rbir_box box = raster->box;
    double sum = 0;
    double total = 0;

    for (int row = box.top; row < box.bottom; row++) {
        double down = tent(row - box.top, y, box.bottom - box.top, raster->height);

        for (int column = box.left; column < box.right && down > 0; column++) {
            const uint8_t *pixel = drawing.pixels + 4 * (row * drawing.width + column);
            double weight = down * tent(column - box.left, x, box.right - box.left, raster->width);

            sum += weight * (plane == 3 ? pixel[3] : 255 - (255 - pixel[plane]) * pixel[3] / 255.0);
            total += weight;
        }
    }
    return sum / total;
}

/* The larger ones are made in several bands. */
static const int sizes[][2] = {{1, 1},     {7, 90},    {100, 67}, {301, 203},
                               {170, 172}, {430, 170}, {2300, 70}};
#define SIZES (sizeof sizes / sizeof sizes[0])

static void any_size_and_box_gives_the_tent_filter(void **state) {
    (void)state;
    const rbir_box regions[] = {{0, 0, 301, 203}, {-5, 31, 170, 999}};
    test_drawing drawing = test_draw(1, 301, 203);
    test_file file = test_save(drawing, TEST_PNG_ALPHA, none);

    for (size_t i = 0; i < 2 * SIZES; i++) {
        rbir_raster raster = read_raster(reading_of(file), &regions[i % 2],
                                         fine(RBIR_RASTER_RGBA, sizes[i / 2][0], sizes[i / 2][1]));
        int pixels = raster.width * raster.height;

        assert_memory_equal(&raster.box, i % 2 ? (&(rbir_box){0, 31, 170, 203}) : regions,
                            sizeof(rbir_box));
        for (int at = 0; at < 4 * pixels; at += 1 + pixels / 199)
            assert_true(
                fabs(raster.planes[at] - filtered(drawing, &raster, at / pixels, at % raster.width,
                                                  at % pixels / raster.width)) < 1.2);
        free(raster.planes);
    }
    free(drawing.pixels);
    free(file.bytes);
}

static void gray_is_the_luma_of_the_colors(void **state) {
    (void)state;
    test_drawing drawing = test_draw(2, 150, 100);
    test_metadata profile = test_curve_profile(false);

    for (int i = 0; i < 2 * TEST_FORMATS; i++) {
        test_file file = test_save(drawing, i / 2, i % 2 ? profile : none);
        rbir_raster gray = read_raster(reading_of(file), NULL, fine(RBIR_RASTER_GRAY, 60, 40));
        rbir_raster rgb = read_raster(reading_of(file), NULL, fine(RBIR_RASTER_RGB, 60, 40));

        for (int at = 0; at < 2400; at++)
            assert_true(fabs(0.299 * rgb.planes[at] + 0.587 * rgb.planes[2400 + at] +
                             0.114 * rgb.planes[4800 + at] - gray.planes[at]) < 1.5);
        free(gray.planes);
        free(rgb.planes);
        free(file.bytes);
    }
    free(profile.profile.bytes);
    free(drawing.pixels);
}

/* EXIF says on which side of the upright image the first stored row and column lie. */
static const uint8_t *stored_pixel(test_drawing stored, int orientation, int x, int y) {
    int right = stored.width - 1;
    int bottom = stored.height - 1;
    const int places[][2] = {{x, y}, {right - x, y},  {right - x, bottom - y}, {x, bottom - y},
                             {y, x}, {y, bottom - x}, {right - y, bottom - x}, {right - y, x}};

    return stored.pixels +
           4 * (places[orientation - 1][1] * stored.width + places[orientation - 1][0]);
}

static void the_full_size_gives_every_pixel_upright(void **state) {
    (void)state;
    test_drawing drawing = test_draw(3, 410, 190);

    for (int orientation = 1; orientation <= 8; orientation++) {
        test_file file = test_save_tiff(&drawing, 1, TEST_TIFF_STRIPS,
                                        (test_metadata){.orientation = orientation});
        rbir_reading reading = reading_of(file);

        assert_int_equal(rbir_read_header(&reading), RBIR_OK);
        assert_int_equal(reading.width, orientation < 5 ? 410 : 190);

        rbir_raster raster =
            read_raster(reading, NULL, fine(RBIR_RASTER_RGB, reading.width, reading.height));
        const uint8_t *green = raster.planes + bytes_of(&raster) / 3;

        for (int y = 0; y < raster.height; y++)
            for (int x = 0; x < raster.width; x++)
                assert_int_equal(*green++, stored_pixel(drawing, orientation, x, y)[1]);
        free(raster.planes);
        free(file.bytes);
    }
    free(drawing.pixels);
}

static void decoded_pixels_give_what_their_png_does(void **state) {
    (void)state;
    test_metadata profile = test_curve_profile(false);

    for (int channels = 1; channels <= 4; channels++) {
        test_drawing drawing = test_draw(4, 90, 50);
        uint8_t bytes[50][400];
        test_metadata metadata = channels > 2 ? profile : none;
        rbir_pixels pixels = {bytes[0],
                              sizeof bytes[0],
                              90,
                              50,
                              channels,
                              0,
                              metadata.profile.bytes,
                              metadata.profile.size};

        for (size_t at = 0; at < (size_t)90 * 50; at++) {
            uint8_t *pixel = drawing.pixels + 4 * at;

            if (channels < 3)
                pixel[0] = pixel[1] = pixel[2];
            memcpy(&bytes[at / 90][at % 90 * channels], pixel + (channels < 3 ? 2 : 0), channels);
        }

        test_file file = test_save(drawing, channels % 2 ? TEST_PNG : TEST_PNG_ALPHA, metadata);

        assert_same(
            read_raster((rbir_reading){.pixels = &pixels}, NULL, fine(RBIR_RASTER_RGBA, 70, 60)),
            read_raster(reading_of(file), NULL, fine(RBIR_RASTER_RGBA, 70, 60)));
        free(file.bytes);
        free(drawing.pixels);
    }
    free(profile.profile.bytes);
}

static void a_profile_can_be_ignored(void **state) {
    (void)state;
    test_drawing drawing = test_draw(4, 90, 50);
    test_metadata profile = test_curve_profile(false);
    test_file plain = test_save(drawing, TEST_JPEG, none);
    test_file wide = test_save(drawing, TEST_JPEG, profile);
    rbir_reading reading = reading_of(wide);

    assert_int_equal(rbir_read_header(&reading), RBIR_OK);
    assert_true(reading.has_profile);
    reading.ignores_profile = true;
    assert_same(read_raster(reading, NULL, fine(RBIR_RASTER_RGB, 70, 60)),
                read_raster(reading_of(plain), NULL, fine(RBIR_RASTER_RGB, 70, 60)));
    free(drawing.pixels);
    free(profile.profile.bytes);
    free(plain.bytes);
    free(wide.bytes);
}

/* The file's pixels are spoiled after the first reading, so a second decoding would show. */
static void the_cache_spares_decoding_and_changes_nothing(void **state) {
    (void)state;
    static rbir_picture pictures[2];
    const rbir_raster gray = {.kind = RBIR_RASTER_GRAY, .width = 300, .height = 290};
    rbir_sample_cache *cache = rbir_new_sample_cache();

    for (test_format format = TEST_JPEG; format < TEST_FORMATS; format++) {
        test_drawing drawing =
            test_draw(format, format == TEST_JPEG ? 1050 : 150, format == TEST_JPEG ? 1030 : 99);
        test_file file = test_save(drawing, format, none);
        rbir_reading reading = reading_of(file);
        rbir_raster expected = read_raster(reading, NULL, gray);

        assert_int_equal(rbir_read_picture(&reading, NULL, &pictures[0]), RBIR_OK);
        reading.cache = cache;
        rbir_clear_sample_cache(cache);

        rbir_raster found = read_raster(reading, NULL, gray);

        memset(file.bytes + file.size - 150, 0x55, 100);
        assert_int_equal(rbir_read_picture(&reading, NULL, &pictures[1]), RBIR_OK);
        assert_memory_equal(&pictures[0], &pictures[1], sizeof pictures[0]);
        assert_same(read_raster(reading, NULL, found), expected);
        free(file.bytes);
        free(drawing.pixels);
    }
    rbir_free_sample_cache(cache);
}

static void the_header_needs_no_pixels(void **state) {
    (void)state;
    test_drawing drawing = test_draw(5, 200, 150);

    for (test_format format = TEST_JPEG; format < TEST_FORMATS; format++) {
        test_file file = test_save(drawing, format, (test_metadata){.orientation = 6});
        rbir_reading reading = {.bytes = file.bytes, .size = file.size / 2};
        bool is_jpeg = format <= TEST_JPEG_YCCK;
        bool is_webp = format == TEST_WEBP || format == TEST_WEBP_LOSSLESS;

        /* The alpha of a lossy WebP comes before the header of its colors. */
        reading.size = format == TEST_WEBP ? file.size - 99 : reading.size;
        assert_int_equal(rbir_read_header(&reading), RBIR_OK);
        assert_int_equal(reading.width, is_jpeg ? 150 : 200);
        assert_int_equal(reading.has_alpha, is_webp || format == TEST_PNG_ALPHA);
        assert_int_equal(reading.is_lossy, is_jpeg || format == TEST_WEBP);
        /* Quality 90 takes a fifth of the standard table, which starts with 16 and ends with 99. */
        assert_int_equal(reading.quantization[0][0] + reading.quantization[0][63],
                         is_jpeg ? 3 + 20 : 0);
        free(file.bytes);
    }
    free(drawing.pixels);
}

static void add_to_digest(uint64_t *sum, test_file file) {
    const rbir_box region = {21, 40, 200, 333};
    const rbir_raster rasters[] = {{.kind = RBIR_RASTER_GRAY, .width = 340, .height = 250},
                                   {.kind = RBIR_RASTER_GRAY, .width = 90, .height = 60},
                                   fine(RBIR_RASTER_RGBA, 70, 50)};

    for (size_t i = 0; i < 3; i++) {
        rbir_raster raster = read_raster(reading_of(file), i == 1 ? &region : NULL, rasters[i]);

        *sum = 3 * *sum + digest(raster.planes, bytes_of(&raster));
        free(raster.planes);
    }
    free(file.bytes);
}

/* Stored regions are computed anew on a restore, from these very pixels. */
static void every_path_gives_the_pinned_rasters(void **state) {
    (void)state;
    test_drawing small = test_draw(6, 230, 170);
    test_drawing large = test_draw(7, 1100, 1030);
    test_metadata profile = test_curve_profile(false);

    profile.orientation = 7;
    for (rbir_path path = RBIR_PATH_PORTABLE; path <= rbir_best_path(); path++) {
        uint64_t sum = 0;

        rbir_vector_path = path;
        for (test_format format = TEST_JPEG; format < TEST_FORMATS; format++)
            if (format != TEST_WEBP)
                add_to_digest(&sum, test_save(small, format, none));
        for (test_tiff_kind kind = 0; kind < TEST_TIFF_KINDS; kind++)
            add_to_digest(&sum, test_save_tiff(&small, 1, kind, none));
        add_to_digest(&sum, test_save(small, TEST_JPEG, profile));
        add_to_digest(&sum, test_save(large, TEST_JPEG, none));
        assert_int_equal(sum, UINT64_C(0x2194b13935d13496));
    }
    free(profile.profile.bytes);
    free(small.pixels);
    free(large.pixels);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_size_and_box_gives_the_tent_filter),
        cmocka_unit_test(gray_is_the_luma_of_the_colors),
        cmocka_unit_test(the_full_size_gives_every_pixel_upright),
        cmocka_unit_test(decoded_pixels_give_what_their_png_does),
        cmocka_unit_test(a_profile_can_be_ignored),
        cmocka_unit_test(the_cache_spares_decoding_and_changes_nothing),
        cmocka_unit_test(the_header_needs_no_pixels),
        cmocka_unit_test(every_path_gives_the_pinned_rasters),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
