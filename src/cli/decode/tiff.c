/*
 * The kinds of TIFF that the image layer refuses, since their pixels depend on libtiff's version:
 * floating-point and wide samples, Lab, subsampled YCbCr and old-style JPEG.
 */
#include <lcms2.h>
#include <math.h>
#include <tiffio.h>
#include <unistd.h>

#include "cli/decode/decoder.h"

G_GNUC_PRINTF(2, 0)
static void refuse(G_GNUC_UNUSED const char *module, const char *format, va_list arguments) {
    decoder_refuse("cannot read TIFF image: %s", g_strdup_vprintf(format, arguments));
}

static uint16_t short_tag(TIFF *tiff, uint32_t tag) {
    uint16_t value = 0;

    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

/* The library would turn only some of the orientations, so it is asked for the stored one. */
static void read_converted(TIFF *tiff, decoder_image *image) {
    size_t count = (size_t)image->header.width * image->header.height;
    uint32_t *pixels = g_try_new(uint32_t, count);

    if (!pixels)
        decoder_refuse("out of memory");
    if (!TIFFReadRGBAImageOriented(tiff, image->header.width, image->header.height, pixels,
                                   image->header.orientation, true))
        decoder_refuse("cannot read TIFF image");
    for (size_t i = 0; i < count; i++)
        pixels[i] = GUINT32_TO_LE(pixels[i]);
    image->header.channels = 4;
    image->pixels = (const uint8_t *)pixels;
}

static uint8_t level_at(const void *samples, size_t at, int bits, bool is_float) {
    if (is_float) {
        float value = ((const float *)samples)[at];

        return (uint8_t)lrintf(UINT8_MAX * (value > 0 ? MIN(value, 1) : 0));
    }
    return bits == 8    ? ((const uint8_t *)samples)[at]
           : bits == 16 ? ((const uint16_t *)samples)[at] >> 8
                        : ((const uint32_t *)samples)[at] >> 24;
}

/* Reads a strip or a tile, which holds all channels or that of `plane`. */
static void read_part(TIFF *tiff, uint32_t left, uint32_t top, int plane, const uint32_t *size,
                      void *samples, decoder_image *image) {
    const cli_decoded *header = &image->header;
    bool is_float = short_tag(tiff, TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP;
    bool is_planar = short_tag(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    int bits = short_tag(tiff, TIFFTAG_BITSPERSAMPLE);
    int interleaved = is_planar ? 1 : short_tag(tiff, TIFFTAG_SAMPLESPERPIXEL);

    if (TIFFIsTiled(tiff))
        TIFFReadTile(tiff, samples, left, top, 0, plane);
    else
        TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), samples, -1);
    for (size_t y = 0; y < MIN(size[1], header->height - top); y++)
        for (size_t x = 0; x < MIN(size[0], header->width - left); x++) {
            uint8_t *pixel = (uint8_t *)image->pixels +
                             ((top + y) * header->width + left + x) * header->channels + plane;

            for (int i = 0; i < MIN(interleaved, header->channels); i++)
                pixel[i] = level_at(samples, (y * size[0] + x) * interleaved + i, bits, is_float);
        }
}

/* libtiff's own conversion is off by 10 levels. */
static void convert_lab(decoder_image *image) {
    int extras = image->header.channels - 3;
    size_t count = (size_t)image->header.width * image->header.height;
    uint8_t *pixels = (uint8_t *)image->pixels;
    cmsHTRANSFORM transform = cmsCreateTransform(
        cmsCreateLab4Profile(NULL), TYPE_Lab_8 | EXTRA_SH(extras), cmsCreate_sRGBProfile(),
        TYPE_RGB_8 | EXTRA_SH(extras), INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_HIGHRESPRECALC);

    if (!transform)
        decoder_refuse("out of memory");
    /* In the file, a and b have signs. */
    for (size_t i = 0; i < count; i++)
        for (int channel = 1; channel < 3; channel++)
            pixels[i * image->header.channels + channel] ^= 0x80;
    cmsDoTransform(transform, pixels, pixels, count);
}

static void read_samples(TIFF *tiff, decoder_image *image) {
    cli_decoded *header = &image->header;
    uint16_t photometric = short_tag(tiff, TIFFTAG_PHOTOMETRIC), extras = 0;
    const uint16_t *kinds = NULL;
    int colors = photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_CIELAB ? 3 : 1;
    uint32_t size[] = {header->width, header->height};

    TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    header->channels = colors + (extras > 0 && kinds[0] != EXTRASAMPLE_UNSPECIFIED);
    if ((colors == 1 && photometric != PHOTOMETRIC_MINISBLACK) ||
        short_tag(tiff, TIFFTAG_SAMPLESPERPIXEL) < header->channels)
        decoder_refuse("TIFF with these colors and samples is not supported");
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &size[0]);
    TIFFGetField(tiff, TIFFIsTiled(tiff) ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, &size[1]);

    void *samples = g_try_malloc0(TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : TIFFStripSize(tiff));
    int planes =
        short_tag(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? header->channels : 1;

    image->pixels = g_try_malloc_n((size_t)header->width * header->height, header->channels);
    if (!samples || !image->pixels)
        decoder_refuse("out of memory");
    for (int plane = 0; plane < planes; plane++)
        for (int64_t top = 0; top < header->height; top += size[1])
            for (int64_t left = 0; left < header->width; left += size[0])
                read_part(tiff, left, top, plane, size, samples, image);
}

void decoder_read_tiff(G_GNUC_UNUSED uint8_t *bytes, G_GNUC_UNUSED size_t size,
                       decoder_image *image) {
    cli_decoded *header = &image->header;
    uint32_t width = 0, height = 0;

    TIFFSetWarningHandler(NULL);
    TIFFSetErrorHandler((TIFFErrorHandler)(void *)refuse);
    lseek(STDIN_FILENO, 0, SEEK_SET);

    TIFF *tiff = TIFFFdOpen(STDIN_FILENO, "the file", "r");

    if (!tiff)
        decoder_refuse("cannot read TIFF image");
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    decoder_check_size(width, height);

    uint16_t bits = short_tag(tiff, TIFFTAG_BITSPERSAMPLE);
    uint16_t format = short_tag(tiff, TIFFTAG_SAMPLEFORMAT);
    uint16_t compression = short_tag(tiff, TIFFTAG_COMPRESSION);
    bool is_lab =
        short_tag(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_CIELAB && (bits == 8 || bits == 16);

    header->width = (int32_t)width;
    header->height = (int32_t)height;
    header->orientation = short_tag(tiff, TIFFTAG_ORIENTATION);
    header->frames = TIFFLastDirectory(tiff) ? 1 : 2;
    header->is_deep = bits > 8;
    header->is_lossy = compression == COMPRESSION_OJPEG || compression == COMPRESSION_WEBP;
    /* Signed samples are measurements, with no agreed black. */
    if ((format == SAMPLEFORMAT_INT && !is_lab) || (format == SAMPLEFORMAT_IEEEFP && bits != 32))
        decoder_refuse("TIFF with signed samples, or floating-point ones of other than 32 bits, "
                       "is not supported");
    if (bits == 32 || is_lab)
        read_samples(tiff, image);
    else
        read_converted(tiff, image);
    if (is_lab)
        convert_lab(image);
    else
        TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &header->profile_size, &image->profile);
}
