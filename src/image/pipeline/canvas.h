/* The sums that an image is shrunk onto. */
#ifndef RBIR_IMAGE_CANVAS_H
#define RBIR_IMAGE_CANVAS_H

#include "image/reading.h"

#define RBIR_MAX_PLANES 4

/* What the planes hold. Inks count down from 255 unless the name says otherwise. */
typedef enum rbir_color_model {
    RBIR_MODEL_GRAY,
    RBIR_MODEL_RGB,
    RBIR_MODEL_YCC,
    RBIR_MODEL_RGBA, /* colors multiplied by alpha */
    RBIR_MODEL_CMYK,
    RBIR_MODEL_CMYK_COUNTING_UP,
    RBIR_MODEL_YCCK,
} rbir_color_model;

static inline int rbir_model_planes(rbir_color_model model) {
    return model == RBIR_MODEL_GRAY ? 1 : model <= RBIR_MODEL_YCC ? 3 : 4;
}

/* A sample on a canvas has this many fractional bits: half of them come from each axis. */
#define RBIR_CANVAS_BITS 24

/* The shrunk image, lying as it does in the file. Its sums are exact. */
typedef struct rbir_canvas {
    int32_t width;
    int32_t height;
    int32_t stride;
    int plane_count; /* the image's first planes; 0 for a canvas that is not wanted */
    uint32_t *planes[RBIR_MAX_PLANES];
} rbir_canvas;

/* The second is that of a thumbnail or a raster. */
enum { RBIR_PICTURE_CANVAS, RBIR_SIZED_CANVAS, RBIR_MAX_CANVASES };

#endif
