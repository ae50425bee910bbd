/*
 * A decoder reads its header, calls rbir_begin_pixels (plan.h) and hands its rows to layers
 * (layer.h).
 */
#ifndef RBIR_IMAGE_DECODERS_H
#define RBIR_IMAGE_DECODERS_H

#include "image/pipeline/layer.h"
#include "image/formats/png_chunks.h"

rbir_status rbir_decode_jpeg(rbir_decoding *decoding);
rbir_status rbir_decode_png(rbir_decoding *decoding);
rbir_status rbir_decode_webp(rbir_decoding *decoding);
rbir_status rbir_decode_gif(rbir_decoding *decoding);
rbir_status rbir_decode_tiff(rbir_decoding *decoding);
rbir_status rbir_decode_pixels(rbir_decoding *decoding);

/* With a screen, the stream is a frame: its critical chunks have no right CRC. */
rbir_status rbir_decode_png_stream(rbir_decoding *decoding, const rbir_png_stream *stream);

/* For a file whose header has been read. */
typedef struct rbir_frame_decoder {
    bool paints_screen; /* or else each frame is an image by itself */
    /* May stop counting past RBIR_MAX_FRAMES. A state that it has set is closed, whatever the
     * status. */
    rbir_status (*open)(rbir_decoding *decoding, void **state, int32_t *count);
    rbir_status (*decode_next)(rbir_decoding *decoding);
    void (*close)(void *state);
} rbir_frame_decoder;

extern const rbir_frame_decoder rbir_png_frames;
extern const rbir_frame_decoder rbir_webp_frames;
extern const rbir_frame_decoder rbir_gif_frames;
extern const rbir_frame_decoder rbir_tiff_pages;

#endif
