/* The readings of one image. */
#include "image/image.h"

#include <stdlib.h>
#include <string.h>

#include "image/blocks.h"
#include "image/formats/format.h"
#include "image/pipeline/output.h"
#include "image/thumbnail.h"

rbir_status rbir_read_header(rbir_reading *reading) {
    rbir_decoding decoding = {.reading = reading};

    return rbir_run_decoder(&decoding, rbir_decode);
}

rbir_status rbir_read_picture(rbir_reading *reading, const rbir_box *region,
                              rbir_picture *picture) {
    rbir_decoding decoding = {.reading = reading, .region = region, .picture = picture};

    return rbir_run_decoder(&decoding, rbir_decode);
}

rbir_status rbir_read_raster(rbir_reading *reading, const rbir_box *region, rbir_raster *raster) {
    rbir_decoding decoding = {.reading = reading, .region = region, .raster = raster};

    return rbir_run_decoder(&decoding, rbir_decode);
}

rbir_status rbir_read_blocks(rbir_reading *reading, rbir_blocks blocks[RBIR_CHANNELS]) {
    rbir_decoding decoding = {.reading = reading, .blocks = blocks};

    if (blocks->steps[0] == 0 || reading->has_profile || strcmp(reading->format, "jpeg") != 0)
        return RBIR_OK;
    return rbir_run_decoder(&decoding, rbir_decode);
}

rbir_status rbir_read_thumbnail(rbir_reading *reading, int32_t size, rbir_thumbnail *thumbnail,
                                rbir_picture *picture) {
    rbir_raster raster = {.kind = RBIR_RASTER_RGB};
    rbir_decoding decoding = {.reading = reading,
                              .picture = picture,
                              .raster = &raster,
                              .thumbnail_size = rbir_min(size, RBIR_MAX_THUMBNAIL_SIZE)};
    rbir_status status = rbir_run_decoder(&decoding, rbir_decode);

    if (status == RBIR_OK && !rbir_encode_thumbnail(&raster, thumbnail))
        status = rbir_fail_no_memory(&decoding);
    free(raster.planes);
    return status;
}
