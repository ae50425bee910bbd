/*
 * Reads the tags of a TIFF page. Only those kinds of page are taken whose pixels every version of
 * libtiff gives alike, which its own conversion to RGBA does not promise.
 */
#include "image/formats/tiff_tags.h"

#include <stdio.h>

static uint16_t short_tag(TIFF *tiff, uint32_t tag) {
    uint16_t value = 0;

    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

/* These can be read row by row, and so be canceled. */
static bool is_supported_compression(uint16_t code) {
    static const uint16_t codes[] = {
        COMPRESSION_NONE,          COMPRESSION_CCITTRLE,  COMPRESSION_CCITTFAX3,
        COMPRESSION_CCITTFAX4,     COMPRESSION_LZW,       COMPRESSION_JPEG,
        COMPRESSION_ADOBE_DEFLATE, COMPRESSION_CCITTRLEW, COMPRESSION_PACKBITS,
        COMPRESSION_DEFLATE,       COMPRESSION_LZMA,      COMPRESSION_ZSTD};

    for (size_t i = 0; i < sizeof codes / sizeof codes[0]; i++)
        if (codes[i] == code)
            return TIFFIsCODECConfigured(code);
    return false;
}

static rbir_status check_coding(rbir_decoding *decoding, TIFF *tiff) {
    uint16_t compression = short_tag(tiff, TIFFTAG_COMPRESSION);
    uint16_t format = short_tag(tiff, TIFFTAG_SAMPLEFORMAT);
    uint16_t bits = short_tag(tiff, TIFFTAG_BITSPERSAMPLE);

    if (!is_supported_compression(compression)) {
        const TIFFCodec *codec = TIFFFindCODEC(compression);
        char kind[80];

        (void)snprintf(kind, sizeof kind, "TIFF with compression %d (%s)", compression,
                       codec ? codec->name : "unknown");
        return rbir_fail_unsupported(decoding, kind);
    }
    if (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID)
        return rbir_fail_unsupported(decoding, "TIFF with signed or floating-point samples");
    if (bits < 1 || bits > 16)
        return rbir_fail_unsupported(decoding, "TIFF with more than 16 bits per sample");
    if (compression == COMPRESSION_JPEG && bits != 8)
        return rbir_fail_unsupported(decoding, "JPEG with other than 8 bits per sample");
    decoding->reading->is_lossy = compression == COMPRESSION_JPEG;
    return RBIR_OK;
}

/* Writers fill the high byte and may leave the low one, but some old ones fill only the low. */
static rbir_status read_palette(rbir_decoding *decoding, TIFF *tiff, rbir_tiff_layout *layout) {
    const uint16_t *map[3];
    int shift = 0;

    if (layout->bits > 8 || (layout->alpha > 0 && layout->bits < 8))
        return rbir_fail_unsupported(decoding, "TIFF with this kind of palette");
    if (!TIFFGetField(tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]))
        return rbir_fail_damaged(decoding, "it has no colors");
    for (int i = 0; i < 3 << layout->bits; i++)
        shift |= map[i % 3][i / 3] > UINT8_MAX ? 8 : 0;
    for (int i = 0; i < 3 << layout->bits; i++)
        layout->palette[i / 3][i % 3] = (uint8_t)(map[i % 3][i / 3] >> shift);
    layout->has_palette = true;
    layout->is_premultiplied = false;
    return RBIR_OK;
}

/* Whether the samples are what a JPEG file would hold, one of each for every pixel. */
static bool is_plain_ycc(TIFF *tiff) {
    uint16_t across = 0;
    uint16_t down = 0;
    const float *weights = NULL;
    const float *range = NULL;

    TIFFGetFieldDefaulted(tiff, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    if (TIFFGetField(tiff, TIFFTAG_YCBCRCOEFFICIENTS, &weights) &&
        (weights[0] < 0.298F || weights[0] > 0.3F))
        return false;
    if (TIFFGetField(tiff, TIFFTAG_REFERENCEBLACKWHITE, &range) && (range[0] > 0 || range[1] < 255))
        return false;
    return across == 1 && down == 1 && short_tag(tiff, TIFFTAG_SAMPLESPERPIXEL) == 3;
}

/* Gives 0 colors for a space that is not supported. */
static void choose_colors(rbir_decoding *decoding, TIFF *tiff, uint16_t photometric,
                          rbir_tiff_layout *layout) {
    bool is_jpeg = short_tag(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG;
    bool is_interleaved = short_tag(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;

    decoding->model = RBIR_MODEL_RGB;
    switch (photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
        decoding->model = RBIR_MODEL_GRAY;
        layout->is_inverted = photometric == PHOTOMETRIC_MINISWHITE;
        layout->colors = 1;
        break;
    case PHOTOMETRIC_PALETTE:
        layout->colors = 1;
        break;
    case PHOTOMETRIC_RGB:
        layout->colors = 3;
        break;
    case PHOTOMETRIC_YCBCR:
        if (is_jpeg && is_interleaved) {
            layout->colors = TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) ? 3 : 0;
        } else {
            decoding->model = RBIR_MODEL_YCC;
            layout->colors = is_plain_ycc(tiff) ? 3 : 0;
        }
        break;
    case PHOTOMETRIC_SEPARATED:
        decoding->model = RBIR_MODEL_CMYK_COUNTING_UP;
        layout->colors = short_tag(tiff, TIFFTAG_INKSET) == INKSET_CMYK ? 4 : 0;
        break;
    default:
        break;
    }
}

/* An extra sample of no stated meaning is an editor's selection, and no transparency. */
static void find_alpha(TIFF *tiff, int samples, rbir_tiff_layout *layout) {
    uint16_t count = 0;
    const uint16_t *kinds = NULL;

    TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    for (int extra = 0; extra < count && layout->alpha == 0; extra++)
        if (kinds[extra] != EXTRASAMPLE_UNSPECIFIED && samples - count + extra >= layout->colors) {
            layout->alpha = samples - count + extra;
            layout->is_premultiplied = kinds[extra] == EXTRASAMPLE_ASSOCALPHA;
        }
}

static rbir_status read_metadata(rbir_decoding *decoding, TIFF *tiff) {
    const rbir_reading *reading = decoding->reading;
    uint16_t orientation = short_tag(tiff, TIFFTAG_ORIENTATION);
    uint64_t exif_offset;
    uint32_t profile_size;
    const uint8_t *profile;

    decoding->orientation = orientation >= 1 && orientation <= 8 ? orientation : 1;
    /* An EXIF block is a TIFF file without pixels. */
    if (TIFFGetField(tiff, TIFFTAG_EXIFIFD, &exif_offset))
        decoding->exif = (rbir_span){reading->bytes, reading->size};
    if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &profile_size, &profile))
        return rbir_append_profile(decoding, (rbir_span){profile, profile_size});
    return RBIR_OK;
}

rbir_status rbir_read_tiff_tags(rbir_decoding *decoding, TIFF *tiff, rbir_tiff_layout *layout) {
    int samples = short_tag(tiff, TIFFTAG_SAMPLESPERPIXEL);
    bool is_interleaved = short_tag(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
    rbir_status status = check_coding(decoding, tiff);

    if (status != RBIR_OK)
        return status;
    layout->bits = short_tag(tiff, TIFFTAG_BITSPERSAMPLE);
    decoding->reading->is_deep |= layout->bits > 8;

    /* Some fax programs leave the tag out. */
    uint16_t photometric = samples >= 3        ? PHOTOMETRIC_RGB
                           : layout->bits == 1 ? PHOTOMETRIC_MINISWHITE
                                               : PHOTOMETRIC_MINISBLACK;

    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    choose_colors(decoding, tiff, photometric, layout);
    if (layout->colors == 0 || samples < layout->colors)
        return rbir_fail_unsupported(
            decoding, photometric == PHOTOMETRIC_YCBCR
                          ? "TIFF in subsampled or rescaled YCbCr without JPEG compression"
                          : "TIFF in other colors than gray, RGB, YCbCr or CMYK");
    if (samples > RBIR_MAX_TIFF_SAMPLES)
        return rbir_fail(decoding, RBIR_IMAGE_OVER_LIMIT,
                         "TIFF image is over the limit of %d channels", RBIR_MAX_TIFF_SAMPLES);
    find_alpha(tiff, samples, layout);
    if (layout->alpha > 0 && layout->colors < 4)
        decoding->model = RBIR_MODEL_RGBA;
    layout->interleaved = is_interleaved ? samples : 1;
    layout->planes = is_interleaved ? 1 : layout->colors + (layout->alpha > 0);
    if (photometric == PHOTOMETRIC_PALETTE)
        status = read_palette(decoding, tiff, layout);
    return status == RBIR_OK ? read_metadata(decoding, tiff) : status;
}
