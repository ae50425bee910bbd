/* JPEG XL, through libjxl. */
#include <jxl/decode.h>
#include <jxl/encode.h>
#include <jxl/version.h>

#include "cli/decode/decoder.h"

#if JPEGXL_MAJOR_VERSION == 0 && JPEGXL_MINOR_VERSION < 9
#define PROFILE_OF_PIXELS NULL, JXL_COLOR_PROFILE_TARGET_DATA
#else
#define PROFILE_OF_PIXELS JXL_COLOR_PROFILE_TARGET_DATA
#endif

/* The box holds an offset, which is 0 in practice, and then the block. */
#define EXIF_OFFSET_BYTES 4

static void read_info(JxlDecoder *decoder, cli_decoded *header) {
    JxlBasicInfo info;

    JxlDecoderGetBasicInfo(decoder, &info);
    decoder_check_size(info.xsize, info.ysize);
    header->width = (int32_t)info.xsize;
    header->height = (int32_t)info.ysize;
    header->channels = (int32_t)info.num_color_channels + (info.alpha_bits > 0);
    header->frames = info.have_animation ? 2 : 1;
    header->is_lossy = !info.uses_original_profile;
    header->is_deep = info.bits_per_sample > 8 || info.alpha_bits > 8;
}

/* A lossy image has a color space of its own, which the library can turn into sRGB. */
static void settle_colors(JxlDecoder *decoder, decoder_image *image) {
    JxlColorEncoding srgb;
    size_t size;

    JxlColorEncodingSetToSRGB(&srgb, image->header.channels < 3);
    if (image->header.is_lossy &&
        JxlDecoderSetPreferredColorProfile(decoder, &srgb) == JXL_DEC_SUCCESS)
        return;
    if (JxlDecoderGetICCProfileSize(decoder, PROFILE_OF_PIXELS, &size) == JXL_DEC_SUCCESS) {
        uint8_t *profile = g_malloc0(size);

        JxlDecoderGetColorAsICCProfile(decoder, PROFILE_OF_PIXELS, profile, size);
        image->profile = profile;
        image->header.profile_size = (uint32_t)size;
    }
}

static void make_room(JxlDecoder *decoder, decoder_image *image) {
    const cli_decoded *header = &image->header;
    JxlPixelFormat format = {header->channels, JXL_TYPE_UINT8, JXL_NATIVE_ENDIAN, 0};
    size_t size = (size_t)header->width * header->height * header->channels;
    uint8_t *pixels = g_try_malloc(size);

    if (!pixels || JxlDecoderSetImageOutBuffer(decoder, &format, pixels, size) != JXL_DEC_SUCCESS)
        decoder_refuse("out of memory");
    image->pixels = pixels;
}

static void keep_if_exif(JxlDecoder *decoder, decoder_image *image) {
    static uint8_t box[1 << 16];
    JxlBoxType type;

    JxlDecoderReleaseBoxBuffer(decoder);
    if (JxlDecoderGetBoxType(decoder, type, true) == JXL_DEC_SUCCESS &&
        memcmp(type, "Exif", sizeof type) == 0) {
        JxlDecoderSetBoxBuffer(decoder, box, sizeof box);
        image->exif = box + EXIF_OFFSET_BYTES;
        image->header.exif_size = sizeof box - EXIF_OFFSET_BYTES;
    }
}

void decoder_read_jxl(uint8_t *bytes, size_t size, decoder_image *image) {
    JxlDecoder *decoder = JxlDecoderCreate(NULL);
    bool has_pixels = false;

    if (!decoder)
        decoder_refuse("out of memory");
    JxlDecoderSubscribeEvents(decoder, JXL_DEC_BASIC_INFO | JXL_DEC_COLOR_ENCODING |
                                           JXL_DEC_FULL_IMAGE | JXL_DEC_BOX);
    JxlDecoderSetUnpremultiplyAlpha(decoder, true);
    JxlDecoderSetDecompressBoxes(decoder, true);
    JxlDecoderSetInput(decoder, bytes, size);
    /* EXIF may follow the pixels. Nothing else that does matters, not even damage. */
    for (;;) {
        JxlDecoderStatus status = JxlDecoderProcessInput(decoder);

        if (status == JXL_DEC_BOX)
            keep_if_exif(decoder, image);
        else if (status == JXL_DEC_BOX_NEED_MORE_OUTPUT)
            JxlDecoderReleaseBoxBuffer(decoder);
        else if (has_pixels)
            return;
        else if (status == JXL_DEC_BASIC_INFO)
            read_info(decoder, &image->header);
        else if (status == JXL_DEC_COLOR_ENCODING)
            settle_colors(decoder, image);
        else if (status == JXL_DEC_NEED_IMAGE_OUT_BUFFER)
            make_room(decoder, image);
        else if (status == JXL_DEC_FULL_IMAGE)
            has_pixels = true;
        else
            decoder_refuse("JPEG XL image is %s",
                           status == JXL_DEC_NEED_MORE_INPUT ? "cut short" : "damaged");
    }
}
