/*
 * What the parts of the image layer share.
 *
 * Decoded rows are shrunk onto canvases, at once or after they have all been kept. Color,
 * transparency and orientation are settled afterwards, on the pixels of a canvas.
 */
#ifndef RBIR_IMAGE_DECODING_H
#define RBIR_IMAGE_DECODING_H

#include "image/pipeline/cache.h"
#include "image/pipeline/screen.h"

typedef struct rbir_span {
    const uint8_t *bytes;
    size_t size;
} rbir_span;

typedef struct rbir_decoding {
    /* What is wanted. Without any of these, only the header is read. */
    rbir_reading *reading;
    const rbir_box *region; /* or NULL */
    rbir_picture *picture;
    rbir_raster *raster;
    int32_t thumbnail_size;     /* if not 0, it decides the raster's size and detail */
    rbir_screen *screen;        /* in place of these, where an animation's frame is painted */
    struct rbir_blocks *blocks; /* or the coefficients of a JPEG's channels */
    void *frame_state;          /* for a decoder of frames */

    rbir_sample_cache *cache; /* the reading's, or one for this decoding alone */
    const char *format_title; /* for messages */

    /* Set by the decoder before rbir_begin_pixels. */
    rbir_color_model model;
    bool can_scale;
    rbir_span exif;
    int orientation;  /* 1 to 8, or 0 to have it read from the EXIF block */
    uint8_t *profile; /* through rbir_append_profile */
    size_t profile_size;

    /* Set by rbir_begin_pixels. */
    bool needs_no_pixels;
    int scale;                              /* the decoder halves the image this many times */
    rbir_box upright_box;                   /* the wanted pixels */
    rbir_box box;                           /* the same, as they lie in the file */
    const struct rbir_transform *transform; /* to sRGB, or NULL */
    bool transform_is_for_gray;
    rbir_canvas canvases[RBIR_MAX_CANVASES];
    rbir_kept_image *kept; /* or NULL if rows are shrunk as they come */
} rbir_decoding;

rbir_status rbir_append_profile(rbir_decoding *decoding, rbir_span part);

/* Returns RBIR_OK or RBIR_CANCELLED, and leaves errno as it was. */
rbir_status rbir_poll(rbir_decoding *decoding);

/* These write the reading's message and return the status. */
rbir_status rbir_fail(rbir_decoding *decoding, rbir_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
rbir_status rbir_fail_no_memory(rbir_decoding *decoding);
rbir_status rbir_fail_cut_short(rbir_decoding *decoding);
rbir_status rbir_fail_unsupported(rbir_decoding *decoding, const char *kind);
rbir_status rbir_fail_damaged(rbir_decoding *decoding, const char *cause);

#endif
