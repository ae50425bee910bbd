/* Reads any bytes as an image: whole, in part, as a thumbnail or frame by frame, as the last bytes
 * decide. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/vector.h"
#include "image/frame_files.h"

/* Large images are cancelled, which keeps runs short and tries the way out from every place. */
#define MOST_POLLS 2048

static int polls_left;

static bool should_stop(void) {
    assert(polls_left >= 0);
    return polls_left-- == 0;
}

static rbir_status read_frames(rbir_reading *reading, rbir_raster raster) {
    rbir_frames frames;
    rbir_status status = rbir_open_frames(reading, &frames);

    for (int i = 0; i < frames.count && status == RBIR_OK; i++)
        status = rbir_read_next_frame(&frames, &raster);
    rbir_close_frames(&frames);
    free(raster.planes);
    return status;
}

static rbir_status read_sample(rbir_reading *reading, int32_t most) {
    rbir_frame_files files;
    rbir_status status = rbir_open_sampled_frames(reading, most, &files);

    assert(status != RBIR_OK || (files.left >= 1 && files.left <= most));
    while (status == RBIR_OK && files.left > 0)
        status = rbir_read_frame_file(&files);
    rbir_close_frame_files(&files);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static rbir_picture picture;
    rbir_reading reading = {.bytes = bytes, .size = size, .should_stop = should_stop};
    uint8_t dice[6] = {0};
    rbir_status status;

    if (size >= sizeof dice)
        memcpy(dice, bytes + size - sizeof dice, sizeof dice);
    rbir_vector_path = dice[0] % (rbir_best_path() + 1);
    reading.cache = dice[5] & 8 ? rbir_new_sample_cache() : NULL;
    polls_left = dice[5] & 4 ? MOST_POLLS : 8 * dice[1];

    if (dice[5] % 4 == 0) {
        rbir_box region = {dice[1] - 8, dice[2] - 8, dice[1] + dice[3], dice[2] + dice[4]};

        status = rbir_read_picture(&reading, &region, &picture);
    } else if (dice[5] % 4 == 1) {
        rbir_thumbnail thumbnail;

        status = rbir_read_thumbnail(&reading, 1 + dice[2], &thumbnail, &picture);
        if (status == RBIR_OK)
            free(thumbnail.bytes);
    } else if (dice[5] % 4 == 2) {
        status = rbir_read_picture(&reading, NULL, &picture);
    } else if (dice[5] & 16) {
        picture.width = picture.height = 1;
        status = read_sample(&reading, 1 + dice[2] % 6);
    } else {
        static const rbir_raster_kind kinds[] = {RBIR_RASTER_GRAY, RBIR_RASTER_RGB,
                                                 RBIR_RASTER_RGBA};

        picture.width = picture.height = 1;
        status = read_frames(&reading, (rbir_raster){.kind = kinds[dice[2] % 3],
                                                     .detail = dice[2] % 2,
                                                     .width = 1 + dice[3],
                                                     .height = 1 + dice[4]});
    }
    rbir_free_sample_cache(reading.cache);

    assert((status == RBIR_CANCELLED) == (polls_left < 0));
    assert((status == RBIR_OK) == (reading.message[0] == '\0'));
    assert(status != RBIR_OK || (picture.width >= 1 && picture.width <= reading.width &&
                                 picture.height >= 1 && picture.height <= reading.height));
    /* The message goes into a database of any encoding. */
    for (const char *letter = reading.message; *letter; letter++)
        assert(*letter >= ' ' && *letter <= '~');
    return 0;
}
