/* Reads one frame or page after the other. */
#include "image/frames.h"

#include <stdlib.h>
#include <string.h>

#include "image/formats/format.h"
#include "image/pipeline/orientation.h"
#include "image/pipeline/output.h"

struct rbir_frame_reader {
    rbir_reading *reading;
    const char *format_title;
    const rbir_frame_decoder *decoder; /* NULL for a format without frames */
    void *state;
    rbir_sample_cache *cache;

    /* For an animation. */
    uint8_t *profile;
    size_t profile_size;
    rbir_screen screen;
};

/* Reads the header, and takes the profile that every frame of an animation has. */
static rbir_status decode_header(rbir_decoding *decoding) {
    struct rbir_frame_reader *reader = decoding->frame_state;
    rbir_status status = rbir_decode(decoding);

    reader->format_title = decoding->format_title;
    reader->profile = decoding->profile;
    reader->profile_size = decoding->profile_size;
    decoding->profile = NULL;
    return status;
}

static rbir_status open_screen(rbir_decoding *decoding, struct rbir_frame_reader *reader,
                               int32_t count) {
    rbir_reading *reading = reader->reading;
    int64_t pixels = (int64_t)reading->width * reading->height;
    bool transposed = rbir_is_transposed(reading->orientation);

    if (2 * pixels * RBIR_SCREEN_CHANNELS > RBIR_MAX_DECODER_BYTES)
        return rbir_fail(decoding, RBIR_IMAGE_OVER_LIMIT,
                         "%s animation is over the limit of 1 GiB of memory for decoding",
                         reader->format_title);
    if (pixels * count > RBIR_MAX_ANIMATION_PIXELS)
        return rbir_fail(decoding, RBIR_IMAGE_OVER_LIMIT,
                         "%s animation is over the limit of 17179869184 pixels in all its frames",
                         reader->format_title);
    reading->has_alpha = true;
    if (!rbir_open_screen(&reader->screen, transposed ? reading->height : reading->width,
                          transposed ? reading->width : reading->height))
        return rbir_fail_no_memory(decoding);
    return RBIR_OK;
}

static rbir_status count_frames(rbir_decoding *decoding) {
    rbir_frames *frames = decoding->frame_state;
    struct rbir_frame_reader *reader = frames->reader;
    rbir_status status = reader->decoder->open(decoding, &reader->state, &frames->count);

    if (status != RBIR_OK)
        return status;
    if (frames->count > RBIR_MAX_FRAMES)
        return rbir_fail(decoding, RBIR_IMAGE_OVER_LIMIT, "%s image is over the limit of %d frames",
                         reader->format_title, RBIR_MAX_FRAMES);
    if (frames->count > 1 && reader->decoder->paints_screen)
        return open_screen(decoding, reader, frames->count);
    return RBIR_OK;
}

rbir_status rbir_open_frames(rbir_reading *reading, rbir_frames *frames) {
    struct rbir_frame_reader *reader = calloc(1, sizeof *reader);
    rbir_decoding decoding = {.reading = reading, .frame_state = reader};

    *frames = (rbir_frames){.count = 1, .reader = reader};
    if (reader)
        *reader = (struct rbir_frame_reader){.reading = reading, .cache = rbir_new_sample_cache()};
    if (!reader || !reader->cache)
        return rbir_fail_no_memory(&decoding);

    rbir_status status = rbir_run_decoder(&decoding, decode_header);

    reader->decoder = status == RBIR_OK ? rbir_frame_decoder_of(reading) : NULL;
    if (!reader->decoder)
        return status;
    decoding = (rbir_decoding){
        .reading = reading, .format_title = reader->format_title, .frame_state = frames};
    return rbir_run_decoder(&decoding, count_frames);
}

static rbir_status read_screen(struct rbir_frame_reader *reader, rbir_raster *raster) {
    const rbir_screen *screen = &reader->screen;
    rbir_pixels pixels = {.bytes = screen->pixels,
                          .stride = (size_t)screen->width * RBIR_SCREEN_CHANNELS,
                          .width = screen->width,
                          .height = screen->height,
                          .channels = RBIR_SCREEN_CHANNELS,
                          .orientation = reader->reading->orientation,
                          .profile = reader->profile,
                          .profile_size = reader->profile_size};
    rbir_reading shown = {.pixels = &pixels,
                          .should_stop = reader->reading->should_stop,
                          .cache = reader->cache,
                          .ignores_profile = reader->reading->ignores_profile};
    rbir_status status = rbir_read_raster(&shown, NULL, raster);

    memcpy(reader->reading->message, shown.message, sizeof shown.message);
    return status;
}

rbir_status rbir_read_next_frame(rbir_frames *frames, rbir_raster *raster) {
    struct rbir_frame_reader *reader = frames->reader;
    rbir_reading *reading = reader->reading;

    if (frames->count == 1)
        return rbir_read_raster(reading, NULL, raster);

    /* The reading's own cache is for the first frame. */
    rbir_sample_cache *first_cache = reading->cache;
    bool paints = reader->decoder->paints_screen;
    rbir_decoding decoding = {.reading = reading,
                              .raster = paints ? NULL : raster,
                              .screen = paints ? &reader->screen : NULL,
                              .frame_state = reader->state,
                              .format_title = reader->format_title};

    rbir_clear_sample_cache(reader->cache);
    reading->cache = reader->cache;

    rbir_status status = rbir_run_decoder(&decoding, reader->decoder->decode_next);

    reading->cache = first_cache;
    frames->milliseconds = reader->screen.frame.milliseconds;
    return status == RBIR_OK && paints && raster ? read_screen(reader, raster) : status;
}

void rbir_close_frames(rbir_frames *frames) {
    struct rbir_frame_reader *reader = frames->reader;

    if (!reader)
        return;
    if (reader->state)
        reader->decoder->close(reader->state);
    rbir_close_screen(&reader->screen);
    rbir_free_sample_cache(reader->cache);
    free(reader->profile);
    free(reader);
    frames->reader = NULL;
}
