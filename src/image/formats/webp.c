/* WebP, through libwebp. Its own scaler gives other pixels on Arm, so frames are decoded whole. */
#include <string.h>

#include <webp/decode.h>
#include <webp/demux.h>

#include "image/formats/decoders.h"

#define FORMAT_LOSSLESS 2
#define CHANNELS 4
#define RIFF_HEADER_BYTES 12
#define CHUNK_HEADER_BYTES 8
#define FRAME_HEADER_BYTES 16
#define SMALL_TABLES_BYTES (1 << 20)

/* Decoding pauses only for more input, so input comes in steps of about this many pixels. */
#define PIXELS_BETWEEN_POLLS (1 << 20)
#define LEAST_STEP_BYTES 64
#define MOST_STEP_BYTES (64 << 10)

static rbir_status decoder_fault(rbir_decoding *decoding, VP8StatusCode code) {
    if (code == VP8_STATUS_OUT_OF_MEMORY)
        return rbir_fail_no_memory(decoding);
    if (code == VP8_STATUS_SUSPENDED || code == VP8_STATUS_NOT_ENOUGH_DATA)
        return rbir_fail_cut_short(decoding);
    return rbir_fail_damaged(decoding, "its pixels cannot be decoded");
}

static rbir_span find_chunk(const WebPDemuxer *demuxer, const char *name) {
    WebPChunkIterator found;
    rbir_span chunk = {0};

    if (WebPDemuxGetChunk(demuxer, name, 1, &found))
        chunk = (rbir_span){found.chunk.bytes, found.chunk.size};
    WebPDemuxReleaseChunkIterator(&found);
    return chunk;
}

/* The output; and a lossless frame, or the alpha of a lossy one, is decoded into a second buffer.
 */
static int64_t decoder_bytes(const WebPBitstreamFeatures *features, bool has_alpha) {
    int bytes = features->format == FORMAT_LOSSLESS ? 2 * CHANNELS
                : has_alpha                         ? 2 * CHANNELS + 1
                                                    : CHANNELS;

    return (int64_t)features->width * features->height * bytes;
}

static rbir_status feed_decoder(rbir_layer *layer, WebPIDecoder *decoder, WebPData input) {
    uint64_t pixels = (uint64_t)layer->samples.columns.count * layer->samples.rows.count;
    uint64_t step = (uint64_t)input.size * PIXELS_BETWEEN_POLLS / pixels;
    rbir_status status = RBIR_OK;
    VP8StatusCode code = VP8_STATUS_SUSPENDED;
    int added = 0;

    step = step < LEAST_STEP_BYTES  ? LEAST_STEP_BYTES
           : step > MOST_STEP_BYTES ? MOST_STEP_BYTES
                                    : step;
    for (size_t given = 0;
         status == RBIR_OK && code == VP8_STATUS_SUSPENDED && given < input.size;) {
        int decoded = 0;
        int stride = 0;

        given = input.size - given < step ? input.size : given + step;
        code = WebPIUpdate(decoder, input.bytes, given);
        status = rbir_poll(layer->decoding);

        const uint8_t *rows = WebPIDecGetRGB(decoder, &decoded, NULL, NULL, &stride);

        for (; rows && status == RBIR_OK && added < decoded; added++)
            status = rbir_add_pixels(layer, rows + (size_t)added * stride, CHANNELS);
    }
    return status != RBIR_OK || code == VP8_STATUS_OK ? status
                                                      : decoder_fault(layer->decoding, code);
}

/*
 * Before version 1.4, the library may crash if memory runs out at one of its small tables. So it is
 * started only if all that it will need is to be had.
 */
static bool has_room_for(const WebPBitstreamFeatures *features, bool has_alpha) {
    if (WebPGetDecoderVersion() >= 0x010400 || (features->format != FORMAT_LOSSLESS && !has_alpha))
        return true;

    void *volatile room = malloc(decoder_bytes(features, has_alpha) + SMALL_TABLES_BYTES);
    bool is_there = room;

    free(room);
    return is_there;
}

static rbir_status read_pixels(rbir_decoding *decoding, const WebPIterator *frame,
                               const WebPBitstreamFeatures *features) {
    rbir_buffer buffer = {0};
    rbir_layer layer;
    rbir_status status = rbir_open_pixel_layer(
        &layer, decoding, rbir_pixel_grid(frame->x_offset, 1, features->width),
        rbir_pixel_grid(frame->y_offset, 1, features->height));

    if (status == RBIR_OK) {
        int stride = features->width * CHANNELS;
        size_t bytes = (size_t)stride * features->height;
        uint8_t *output =
            has_room_for(features, frame->has_alpha) ? rbir_reserve(&buffer, bytes) : NULL;
        WebPIDecoder *decoder = output ? WebPINewRGB(MODE_RGBA, output, bytes, stride) : NULL;

        status = decoder ? feed_decoder(&layer, decoder, frame->fragment)
                         : rbir_fail_no_memory(decoding);
        WebPIDelete(decoder);
    }
    free(buffer.memory);
    rbir_close_layer(&layer);
    return status;
}

static rbir_status read_frame(rbir_decoding *decoding, const WebPDemuxer *demuxer,
                              const WebPIterator *frame) {
    int64_t width = WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_WIDTH);
    int64_t height = WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_HEIGHT);
    WebPBitstreamFeatures features;
    VP8StatusCode code = WebPGetFeatures(frame->fragment.bytes, frame->fragment.size, &features);

    if (code != VP8_STATUS_OK)
        return decoder_fault(decoding, code);

    /* Around a first frame that is smaller than its canvas, the image is transparent. */
    bool is_opaque = !frame->has_alpha && features.width == width && features.height == height;

    decoding->model = is_opaque ? RBIR_MODEL_RGB : RBIR_MODEL_RGBA;
    decoding->reading->is_lossy |= features.format != FORMAT_LOSSLESS;

    rbir_status status = RBIR_OK;

    if (!decoding->screen) {
        decoding->exif = find_chunk(demuxer, "EXIF");
        status = rbir_append_profile(decoding, find_chunk(demuxer, "ICCP"));
    }
    if (status == RBIR_OK)
        status =
            rbir_begin_pixels(decoding, width, height, decoder_bytes(&features, frame->has_alpha));
    return status == RBIR_OK ? read_pixels(decoding, frame, &features) : status;
}

static size_t little_endian(const uint8_t *bytes) {
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (size_t)bytes[3] << 24;
}

/* The demuxer allocates for every chunk, also for those inside a frame, and cannot be stopped. */
static bool has_too_many_chunks(WebPData file) {
    size_t end = CHUNK_HEADER_BYTES + little_endian(file.bytes + 4);
    size_t at = RIFF_HEADER_BYTES;

    for (int count = 0; count <= RBIR_MAX_WEBP_CHUNKS; count++) {
        if (at + CHUNK_HEADER_BYTES > file.size || at >= end)
            return false;

        size_t size = memcmp(file.bytes + at, "ANMF", 4) == 0 ? FRAME_HEADER_BYTES
                                                              : little_endian(file.bytes + at + 4);

        at += CHUNK_HEADER_BYTES + size + size % 2;
    }
    return true;
}

rbir_status rbir_decode_webp(rbir_decoding *decoding) {
    WebPData file = {decoding->reading->bytes, decoding->reading->size};
    WebPDemuxState state = WEBP_DEMUX_PARSE_ERROR;
    WebPIterator frame = {0};
    rbir_status status;

    if (has_too_many_chunks(file))
        return rbir_fail(decoding, RBIR_IMAGE_OVER_LIMIT,
                         "WebP image is over the limit of %d chunks", RBIR_MAX_WEBP_CHUNKS);

    WebPDemuxer *demuxer = WebPDemuxPartial(&file, &state);

    if (demuxer && WebPDemuxGetFrame(demuxer, 1, &frame))
        status = read_frame(decoding, demuxer, &frame);
    else if (state == WEBP_DEMUX_PARSING_HEADER || state == WEBP_DEMUX_PARSED_HEADER)
        status = rbir_fail_cut_short(decoding);
    else
        status = rbir_fail_damaged(decoding, "its chunks are malformed");
    WebPDemuxReleaseIterator(&frame);
    WebPDemuxDelete(demuxer);
    return status;
}

typedef struct webp_frames {
    WebPDemuxer *demuxer;
    int done;
} webp_frames;

static rbir_status open_frames(rbir_decoding *decoding, void **state, int32_t *count) {
    webp_frames *frames = *state = calloc(1, sizeof *frames);
    WebPData file = {decoding->reading->bytes, decoding->reading->size};
    WebPDemuxState parsed = WEBP_DEMUX_PARSE_ERROR;

    if (frames)
        frames->demuxer = WebPDemuxPartial(&file, &parsed);
    /* It has read the same bytes for the header. */
    if (!frames || !frames->demuxer)
        return rbir_fail_no_memory(decoding);
    *count = (int32_t)WebPDemuxGetI(frames->demuxer, WEBP_FF_FRAME_COUNT);
    if (parsed != WEBP_DEMUX_DONE &&
        (WebPDemuxGetI(frames->demuxer, WEBP_FF_FORMAT_FLAGS) & ANIMATION_FLAG))
        return rbir_fail_cut_short(decoding);
    return RBIR_OK;
}

static rbir_status decode_next(rbir_decoding *decoding) {
    webp_frames *frames = decoding->frame_state;
    WebPIterator frame;

    if (!WebPDemuxGetFrame(frames->demuxer, ++frames->done, &frame))
        return rbir_fail_cut_short(decoding);
    rbir_begin_frame(
        decoding->screen,
        (rbir_frame){.box = {frame.x_offset, frame.y_offset, frame.x_offset + frame.width,
                             frame.y_offset + frame.height},
                     .blends = frame.blend_method == WEBP_MUX_BLEND,
                     .disposal = frame.dispose_method == WEBP_MUX_DISPOSE_BACKGROUND
                                     ? RBIR_DISPOSE_CLEAR
                                     : RBIR_DISPOSE_NOT,
                     .milliseconds = frame.duration});

    rbir_status status = read_frame(decoding, frames->demuxer, &frame);

    WebPDemuxReleaseIterator(&frame);
    return status;
}

static void close_frames(void *state) {
    WebPDemuxDelete(((webp_frames *)state)->demuxer);
    free(state);
}

const rbir_frame_decoder rbir_webp_frames = {true, open_frames, decode_next, close_frames};
