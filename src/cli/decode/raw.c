/* Camera RAW files, through LibRaw. The picture is developed from the sensor's data. */
#include <libraw/libraw.h>
#include <time.h>

#include "cli/decode/decoder.h"

static void require(int status) {
    if (status == LIBRAW_FILE_UNSUPPORTED)
        decoder_refuse("not a RAW image that LibRaw %s knows: a new camera needs a newer LibRaw",
                       libraw_version());
    /* The file is in memory, so only its end can fail a read. */
    if (status == LIBRAW_IO_ERROR)
        decoder_refuse("RAW image is cut short or damaged");
    if (status != LIBRAW_SUCCESS)
        decoder_refuse("cannot read RAW image: %s", libraw_strerror(status));
}

void decoder_read_raw(uint8_t *bytes, size_t size, decoder_image *image) {
    /* LibRaw reads dates in the local zone. */
    g_setenv("TZ", "UTC", true);

    libraw_data_t *raw = libraw_init(0);
    int status = LIBRAW_UNSUFFICIENT_MEMORY;

    if (!raw)
        decoder_refuse("out of memory");
    raw->params.use_camera_wb = true;
    /* Bilinear interpolation, and the curve of sRGB. */
    raw->params.user_qual = 0;
    raw->params.gamm[0] = 1 / 2.4;
    raw->params.gamm[1] = 12.92;
    require(libraw_open_buffer(raw, bytes, size));
    decoder_check_size(raw->sizes.width, raw->sizes.height);
    require(libraw_unpack(raw));
    require(libraw_dcraw_process(raw));

    const libraw_processed_image_t *developed = libraw_dcraw_make_mem_image(raw, &status);

    if (!developed)
        decoder_refuse("cannot read RAW image: %s", libraw_strerror(status));
    image->header.width = developed->width;
    image->header.height = developed->height;
    image->header.channels = developed->colors;
    image->header.frames = (int32_t)raw->idata.raw_count;
    image->pixels = developed->data;
    if (raw->other.timestamp > 0)
        strftime(image->header.taken, sizeof image->header.taken, "%Y:%m:%d %H:%M:%S",
                 gmtime(&raw->other.timestamp));
}
