/* The memory of a reading, and the decoded samples that it leaves for the next one. */
#ifndef RBIR_IMAGE_CACHE_H
#define RBIR_IMAGE_CACHE_H

#include "image/pipeline/canvas.h"
#include "image/pipeline/shrink.h"

/* Memory that is used again, since fresh pages cost more than decoding a small image does. */
typedef struct rbir_buffer {
    void *memory;
    size_t capacity;
} rbir_buffer;

/* Returns aligned memory of any content, or NULL. What the buffer held is lost. */
void *rbir_reserve(rbir_buffer *buffer, size_t bytes);

/*
 * Some planes of the image, as in a JPEG, or some of its pixels, as a frame or a pass has. Each row
 * is followed by room for a vector, and the last by room for a strip.
 */
typedef struct rbir_samples {
    rbir_grid columns;
    rbir_grid rows;
    int first_plane;
    int planes;
    uint8_t *bytes;
    size_t stride;
    size_t plane_bytes;
} rbir_samples;

#define RBIR_MAX_LAYERS 7 /* the passes of an interlaced PNG */
#define RBIR_SCALES 4     /* JPEG's 1/1 to 1/8 */

/* The whole image at one scale. */
typedef struct rbir_kept_image {
    bool is_complete;
    int layer_count;
    rbir_samples layers[RBIR_MAX_LAYERS];
} rbir_kept_image;

enum {
    RBIR_CANVAS_BUFFERS,
    RBIR_SCRATCH_BUFFER = RBIR_CANVAS_BUFFERS + RBIR_MAX_CANVASES,
    RBIR_BAND_BUFFER,
    RBIR_LAYER_BUFFERS,
    RBIR_BUFFERS = RBIR_LAYER_BUFFERS + RBIR_SCALES * RBIR_MAX_LAYERS
};

struct rbir_sample_cache {
    rbir_kept_image scales[RBIR_SCALES];
    rbir_buffer buffers[RBIR_BUFFERS];
};

#endif
