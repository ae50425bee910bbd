/* Tells image formats apart by their content. */
#include "image/formats/format.h"

#include <string.h>

typedef struct file_format {
    const char *name;
    const char *title;
    rbir_status (*decode)(rbir_decoding *decoding); /* NULL for a format that is only named */
    const rbir_frame_decoder *frames;
} file_format;

static const file_format jpeg = {"jpeg", "JPEG", rbir_decode_jpeg, NULL};
static const file_format png = {"png", "PNG", rbir_decode_png, &rbir_png_frames};
static const file_format webp = {"webp", "WebP", rbir_decode_webp, &rbir_webp_frames};
static const file_format gif = {"gif", "GIF", rbir_decode_gif, &rbir_gif_frames};
static const file_format tiff = {"tiff", "TIFF", rbir_decode_tiff, &rbir_tiff_pages};
static const file_format heic = {"heic", "HEIC", NULL, NULL};
static const file_format avif = {"avif", "AVIF", NULL, NULL};
static const file_format raw = {"raw", "camera RAW", NULL, NULL};
static const file_format bmp = {"bmp", "BMP", NULL, NULL};
static const file_format svg = {"svg", "SVG", NULL, NULL};
static const file_format pdf = {"pdf", "PDF", NULL, NULL};
static const file_format jxl = {"jxl", "JPEG XL", NULL, NULL};
static const file_format jp2 = {"jp2", "JPEG 2000", NULL, NULL};
static const file_format psd = {"psd", "Photoshop", NULL, NULL};

/* The first bytes of a file; '?' stands for any byte. */
#define MAGIC(bytes, format)                                                                       \
    { bytes, sizeof(bytes) - 1, &(format) }
static const struct {
    const char *bytes;
    size_t size;
    const file_format *format;
} magics[] = {
    /* Canon's three, Phase One, Olympus's three, Panasonic, Fujifilm, Sigma and Minolta. */
    MAGIC("II*\0????CR\x02", raw),
    MAGIC("\0\0\0?ftypcrx ", raw),
    MAGIC("II????HEAPCCDR", raw),
    MAGIC("II*\0????IIII?waR", raw),
    MAGIC("IIRO", raw),
    MAGIC("IIRS", raw),
    MAGIC("MMOR", raw),
    MAGIC("IIU\0", raw),
    MAGIC("FUJIFILMCCD-RAW", raw),
    MAGIC("FOVb", raw),
    MAGIC("\0MRM", raw),

    MAGIC("\xff\xd8", jpeg),
    MAGIC("\x89PNG", png),
    MAGIC("RIFF????WEBP", webp),
    MAGIC("GIF8", gif),
    MAGIC("II*\0", tiff),
    MAGIC("MM\0*", tiff),
    MAGIC("II+\0", tiff),
    MAGIC("MM\0+", tiff),
    MAGIC("BM?????????????\0\0\0", bmp),
    MAGIC("%PDF-", pdf),
    MAGIC("\xff\x0a", jxl),
    MAGIC("\0\0\0\x0cJXL ", jxl),
    MAGIC("\0\0\0\x0cjP  ", jp2),
    MAGIC("8BPS", psd),
};

static bool starts_with(rbir_span file, const char *magic, size_t size) {
    if (file.size < size)
        return false;
    for (size_t i = 0; i < size; i++)
        if (magic[i] != '?' && (uint8_t)magic[i] != file.bytes[i])
            return false;
    return true;
}

/* Returns the offset of the word, or limit if it does not start before that. */
static size_t find_word(rbir_span file, size_t limit, const char *word) {
    for (size_t at = 0; at < limit && at < file.size; at++)
        if (starts_with((rbir_span){file.bytes + at, file.size - at}, word, strlen(word)))
            return at;
    return limit;
}

static bool has_word(rbir_span file, size_t limit, const char *word) {
    return find_word(file, limit, word) < limit;
}

/* HEIC and AVIF share a container, whose first box lists brands. Videos use it too. */
static const file_format *branded_format(rbir_span file) {
    size_t box_size = file.bytes[3];

    if (has_word(file, box_size, "avif") || has_word(file, box_size, "avis"))
        return &avif;
    if (has_word(file, box_size, "hei?") || has_word(file, box_size, "m?f1"))
        return &heic;
    return NULL;
}

/* An error page that came in place of an image may well have a drawing in it. */
static bool is_svg(rbir_span file) {
    size_t root = find_word(file, file.size, "<svg");

    return root < file.size && !has_word(file, root, "<html") && !has_word(file, root, "<HTML");
}

static const file_format *format_of(const uint8_t *bytes, size_t size) {
    rbir_span file = {bytes, size < RBIR_FORMAT_BYTES ? size : RBIR_FORMAT_BYTES};

    for (size_t i = 0; i < sizeof magics / sizeof magics[0]; i++)
        if (starts_with(file, magics[i].bytes, magics[i].size))
            return magics[i].format;
    if (starts_with(file, "\0\0\0?ftyp", 8))
        return branded_format(file);
    return is_svg(file) ? &svg : NULL;
}

const char *rbir_format_name(const uint8_t *bytes, size_t size) {
    const file_format *format = format_of(bytes, size);

    return format ? format->name : NULL;
}

rbir_status rbir_decode(rbir_decoding *decoding) {
    rbir_reading *reading = decoding->reading;

    if (reading->pixels)
        return rbir_decode_pixels(decoding);
    if (reading->size == 0)
        return rbir_fail(decoding, RBIR_IMAGE_EMPTY, "image is empty");

    const file_format *format = format_of(reading->bytes, reading->size);

    if (!format)
        return rbir_fail(decoding, RBIR_IMAGE_UNKNOWN, "data is not an image in a known format");
    reading->format = format->name;
    decoding->format_title = format->title;
    if (!format->decode)
        return rbir_fail(decoding, RBIR_IMAGE_UNSUPPORTED, "%s format is not supported",
                         format->title);
    return format->decode(decoding);
}

const rbir_frame_decoder *rbir_frame_decoder_of(const rbir_reading *reading) {
    const file_format *format = reading->pixels ? NULL : format_of(reading->bytes, reading->size);

    return format ? format->frames : NULL;
}
