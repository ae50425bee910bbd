/* Composes the frames of an animation. */
#include "image/pipeline/screen.h"

#include <string.h>

#define CHANNELS RBIR_SCREEN_CHANNELS

bool rbir_open_screen(rbir_screen *screen, int32_t width, int32_t height) {
    size_t pixels = (size_t)width * height;

    *screen = (rbir_screen){width,
                            height,
                            calloc(pixels, CHANNELS),
                            malloc(pixels * CHANNELS),
                            {{0}, false, RBIR_DISPOSE_NOT, 0}};
    return screen->pixels && screen->saved;
}

void rbir_close_screen(rbir_screen *screen) {
    free(screen->pixels);
    free(screen->saved);
}

/* Copies the frame's box, or clears it if there is nothing to copy from. */
static void fill_box(const rbir_screen *screen, uint8_t *to, const uint8_t *from) {
    rbir_box box = screen->frame.box;
    int32_t width = rbir_min(box.right, screen->width) - box.left;

    for (int32_t y = box.top; y < rbir_min(box.bottom, screen->height) && width > 0; y++) {
        size_t at = ((size_t)y * screen->width + box.left) * CHANNELS;

        if (from)
            memcpy(to + at, from + at, (size_t)width * CHANNELS);
        else
            memset(to + at, 0, (size_t)width * CHANNELS);
    }
}

void rbir_begin_frame(rbir_screen *screen, rbir_frame frame) {
    if (screen->frame.disposal != RBIR_DISPOSE_NOT)
        fill_box(screen, screen->pixels,
                 screen->frame.disposal == RBIR_DISPOSE_RESTORE ? screen->saved : NULL);
    screen->frame = frame;
    if (frame.disposal == RBIR_DISPOSE_RESTORE)
        fill_box(screen, screen->saved, screen->pixels);
}

/* The upper pixel's alpha must not be zero. */
static void blend(const uint8_t *upper, uint8_t *lower) {
    int upper_weight = 255 * upper[3];
    int lower_weight = (255 - upper[3]) * lower[3];
    int total = upper_weight + lower_weight;

    for (int channel = 0; channel < 3; channel++)
        lower[channel] =
            (uint8_t)((upper[channel] * upper_weight + lower[channel] * lower_weight + total / 2) /
                      total);
    lower[3] = (uint8_t)((total + 127) / 255);
}

void rbir_paint_row(rbir_screen *screen, rbir_grid columns, int32_t y, const uint8_t *pixels,
                    int channels) {
    int32_t end = rbir_min(screen->width, columns.start + columns.count * columns.step);
    bool blends = screen->frame.blends;

    if (y >= screen->height)
        return;

    uint8_t *row = screen->pixels + (size_t)y * screen->width * CHANNELS;

    for (int32_t x = columns.start; x < end; x += columns.step, pixels += channels) {
        uint8_t *to = row + (size_t)x * CHANNELS;

        if (channels < CHANNELS)
            memcpy(to, (uint8_t[]){pixels[0], pixels[channels / 2], pixels[channels - 1], 255},
                   CHANNELS);
        else if (pixels[3] == 255 || !blends)
            memcpy(to, pixels, CHANNELS);
        else if (pixels[3] > 0)
            blend(pixels, to);
    }
}
