/* Later frames and pages, against a viewer that is written out here in floating point. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "countdown.h"
#include "frame_files.h"
#include "image/frames.h"

#define WIDTH 38
#define HEIGHT 26
#define PIXELS (WIDTH * HEIGHT)
#define FRAMES 13

typedef enum animation { GIF, PNG, WEBP, ANIMATIONS } animation;

static test_frame frames[FRAMES];

/* Tries each disposal before each way of blending. */
static test_file make_animation(animation format, int count) {
    for (int i = 0; i < count; i++) {
        test_drawing drawing = test_draw(i, WIDTH - 2 * i, HEIGHT - i);

        for (int at = 0; at < 4 * drawing.width * drawing.height && format == GIF; at++)
            drawing.pixels[at] = at % 4 == 3 ? 255 * (drawing.pixels[at] > 127)
                                             : drawing.pixels[at] & (at % 4 == 2 ? 0xe0 : 0xc0);
        free(frames[i].drawing.pixels);
        frames[i] = (test_frame){drawing,
                                 i % 5 * i / 5 * 2,
                                 i / 4 * 2,
                                 format == GIF || i / 3 % 2,
                                 (i + 2) % (format == WEBP ? 2 : 3),
                                 10 * i};
    }
    return format == GIF   ? test_save_gif_frames(frames, count)
           : format == PNG ? test_save_png_frames(frames, count)
                           : test_save_webp_frames(frames, count);
}

/* Colors are multiplied by alpha, which goes up to 1. */
typedef struct screen {
    double pixels[HEIGHT][WIDTH][4];
} screen;

static void paint(screen *shown, const test_frame *frame, bool clears) {
    const uint8_t *from = frame->drawing.pixels;

    for (int y = 0; y < frame->drawing.height; y++)
        for (int x = 0; x < frame->drawing.width; x++, from += 4) {
            double *to = shown->pixels[frame->top + y][frame->left + x];
            double alpha = from[3] / 255.0;

            for (int channel = 0; channel < 4; channel++)
                to[channel] = clears ? 0
                                     : (channel < 3 ? from[channel] : 1) * alpha +
                                           frame->blends * (1 - alpha) * to[channel];
        }
}

static void assert_shows(const rbir_raster *raster, const screen *shown, double tolerance) {
    for (int at = 0; at < 4 * PIXELS; at++) {
        const double *pixel = shown->pixels[at % PIXELS / WIDTH][at % WIDTH];
        double expected =
            at < 3 * PIXELS ? pixel[at / PIXELS] + 255 * (1 - pixel[3]) : 255 * pixel[3];

        assert_true(fabs(raster->planes[at] - expected) < tolerance);
    }
}

static void choose_full_size(rbir_raster *raster) {
    raster->width = raster->image_width;
    raster->height = raster->image_height;
}

static const rbir_raster full_size = {
    .kind = RBIR_RASTER_RGBA, .detail = RBIR_DETAIL_FINE, .choose_size = choose_full_size};

static void each_frame_is_what_a_viewer_shows(void **state) {
    (void)state;
    for (animation format = GIF; format < ANIMATIONS; format++) {
        test_file file = make_animation(format, FRAMES);
        rbir_reading reading = {.bytes = file.bytes, .size = file.size};
        rbir_raster raster = full_size;
        rbir_frames opened;
        screen shown = {0};

        assert_int_equal(rbir_open_frames(&reading, &opened), RBIR_OK);
        assert_int_equal(opened.count, FRAMES);
        for (const test_frame *frame = frames; frame < frames + FRAMES; frame++) {
            screen before = shown;

            assert_int_equal(rbir_read_next_frame(&opened, &raster), RBIR_OK);
            assert_int_equal(opened.milliseconds, frame->milliseconds);
            paint(&shown, frame, false);
            assert_shows(&raster, &shown, format == GIF ? 0.01 : 2);
            if (frame->disposal == TEST_CLEAR)
                paint(&shown, frame, true);
            else if (frame->disposal == TEST_RESTORE)
                shown = before;
        }
        rbir_close_frames(&opened);
        free(raster.planes);
        free(file.bytes);
    }
}

static void each_page_has_its_own_size_and_pixels(void **state) {
    (void)state;
    const test_drawing pages[] = {test_draw(1, 40, 70), test_draw(2, 90, 33), test_draw(3, 1, 1)};
    test_file file = test_save_tiff(pages, 3, TEST_TIFF_STRIPS, (test_metadata){0});
    rbir_reading reading = {
        .bytes = file.bytes, .size = file.size, .cache = rbir_new_sample_cache()};
    rbir_raster raster = full_size;
    rbir_frames opened;

    /* The cache has the first page, which must not stand in for the others. */
    assert_int_equal(rbir_read_raster(&reading, NULL, &raster), RBIR_OK);
    assert_int_equal(rbir_open_frames(&reading, &opened), RBIR_OK);
    assert_int_equal(opened.count, 3);
    for (const test_drawing *page = pages; page < pages + 3; page++) {
        int pixels = page->width * page->height;

        assert_int_equal(rbir_read_next_frame(&opened, &raster), RBIR_OK);
        assert_int_equal(reading.width, page->width);
        assert_int_equal(raster.height, page->height);
        for (int at = 0; at < 3 * pixels; at++)
            assert_int_equal(raster.planes[at], page->pixels[4 * (at % pixels) + at / pixels]);
        free(page->pixels);
    }
    rbir_close_frames(&opened);
    rbir_free_sample_cache(reading.cache);
    free(raster.planes);
    free(file.bytes);
}

/* Gives the number of frames that were read. */
static rbir_status read_all(rbir_reading *reading, int *count) {
    rbir_raster raster = {.kind = RBIR_RASTER_RGBA, .width = 4, .height = 4};
    rbir_frames opened;
    rbir_status status = rbir_open_frames(reading, &opened);

    for (*count = 0; *count < opened.count && status == RBIR_OK; ++*count)
        status = rbir_read_next_frame(&opened, &raster);
    rbir_close_frames(&opened);
    free(raster.planes);
    return status;
}

static void a_still_has_one_frame(void **state) {
    (void)state;
    test_drawing drawing = test_draw(1, WIDTH, HEIGHT);

    for (test_format format = TEST_JPEG; format < TEST_FORMATS; format++) {
        test_file file = test_save(drawing, format, (test_metadata){0});
        rbir_reading reading = {.bytes = file.bytes, .size = file.size};
        int count;

        assert_int_equal(read_all(&reading, &count), RBIR_OK);
        assert_int_equal(count, 1);
        free(file.bytes);
    }
    free(drawing.pixels);
}

/* The last of the files is a TIFF. */
static test_file three_frames(int format) {
    const test_drawing pages[] = {{frames->drawing.pixels, 17, 9},
                                  {frames->drawing.pixels, 5, 3},
                                  {frames->drawing.pixels, 3, 5}};

    return format < ANIMATIONS ? make_animation(format, 3)
                               : test_save_tiff(pages, 3, TEST_TIFF_TILES, (test_metadata){0});
}

/* Nothing shows that a GIF was cut between two frames, since many lack their end marker. */
static void missing_frames_are_noticed(void **state) {
    (void)state;
    for (int format = GIF; format <= ANIMATIONS; format++) {
        test_file file = three_frames(format);
        int unnoticed = 0;

        for (size_t size = 12; size < file.size; size += format == GIF ? 1 : 7) {
            uint8_t *prefix = malloc(size);
            rbir_reading reading = {.bytes = prefix, .size = size};
            int count;

            assert_non_null(prefix);
            memcpy(prefix, file.bytes, size);

            rbir_status status = read_all(&reading, &count);

            unnoticed += status == RBIR_OK && count < 3;
            assert_true(status == RBIR_OK || rbir_is_image_fault(status));
            free(prefix);
        }
        assert_int_equal(unnoticed, format == GIF ? 2 : 0);
        free(file.bytes);
    }
}

static void every_poll_can_cancel(void **state) {
    (void)state;
    for (int format = GIF; format <= ANIMATIONS; format++) {
        test_file file = three_frames(format);
        rbir_status status = RBIR_CANCELLED;

        for (int polls = 0, count; status == RBIR_CANCELLED; polls++) {
            rbir_reading reading = {
                .bytes = file.bytes, .size = file.size, .should_stop = should_stop};

            polls_left = polls;
            status = read_all(&reading, &count);
            assert_int_equal(status, polls_left < 0 ? RBIR_CANCELLED : RBIR_OK);
        }
        free(file.bytes);
    }
}

static void too_many_frames_are_refused(void **state) {
    (void)state;
    test_frame *many = calloc(RBIR_MAX_FRAMES + 1, sizeof *many);
    uint8_t pixel[4] = {0};

    assert_non_null(many);
    for (int i = 0; i <= RBIR_MAX_FRAMES; i++)
        many[i].drawing = (test_drawing){pixel, 1, 1};

    test_file file = test_save_gif_frames(many, RBIR_MAX_FRAMES + 1);
    rbir_reading reading = {.bytes = file.bytes, .size = file.size};
    int count;

    assert_int_equal(read_all(&reading, &count), RBIR_IMAGE_OVER_LIMIT);
    assert_non_null(strstr(reading.message, "100000 frames"));
    free(file.bytes);

    /* 300 frames on a screen of 8,192 x 8,192. */
    file = test_save_gif_frames(many, 300);
    memcpy(file.bytes + 6, (uint8_t[]){0, 0x20, 0, 0x20}, 4);
    reading = (rbir_reading){.bytes = file.bytes, .size = file.size};
    assert_int_equal(read_all(&reading, &count), RBIR_IMAGE_OVER_LIMIT);
    assert_non_null(strstr(reading.message, "in all its frames"));
    free(file.bytes);
    free(many);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_frame_is_what_a_viewer_shows),
        cmocka_unit_test(each_page_has_its_own_size_and_pixels),
        cmocka_unit_test(a_still_has_one_frame),
        cmocka_unit_test(missing_frames_are_noticed),
        cmocka_unit_test(every_poll_can_cancel),
        cmocka_unit_test(too_many_frames_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
