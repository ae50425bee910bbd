/* What a viewer shows of an animation: each frame is painted over what earlier ones have left. */
#ifndef RBIR_IMAGE_SCREEN_H
#define RBIR_IMAGE_SCREEN_H

#include "image/pipeline/shrink.h"

#define RBIR_SCREEN_CHANNELS 4

/* What becomes of a frame's box before the next frame is painted. */
typedef enum rbir_disposal {
    RBIR_DISPOSE_NOT,
    RBIR_DISPOSE_CLEAR,
    RBIR_DISPOSE_RESTORE
} rbir_disposal;

typedef struct rbir_frame {
    rbir_box box;
    bool blends; /* or else its pixels replace the screen's */
    rbir_disposal disposal;
    int32_t milliseconds;
} rbir_frame;

typedef struct rbir_screen {
    int32_t width;
    int32_t height;
    uint8_t *pixels; /* RGBA, not multiplied by alpha */
    uint8_t *saved;  /* the same size; holds what a frame is to restore */
    rbir_frame frame;
} rbir_screen;

/* Makes a transparent screen. Returns false if memory ran out. Close it either way. */
bool rbir_open_screen(rbir_screen *screen, int32_t width, int32_t height);
void rbir_close_screen(rbir_screen *screen);

/* Disposes of the last frame. What lies outside the screen is cut off. */
void rbir_begin_frame(rbir_screen *screen, rbir_frame frame);

/* Paints a row of gray, RGB or RGBA pixels. */
void rbir_paint_row(rbir_screen *screen, rbir_grid columns, int32_t y, const uint8_t *pixels,
                    int channels);

#endif
