/* Reads EXIF through libexif, and that of a TIFF file through libtiff. */
#include "cli/files/exif.h"

#include <libexif/exif-data.h>
#include <stdio.h>
#include <tiffio.h>

#include "cli/base/report.h"

/* With its closing zero, this is what libexif wants before a block. */
static const char prefix[] = "Exif\0";

/* libexif looks no further than a JPEG segment reaches. */
#define MOST_EXIF_BYTES 65535

gint64 cli_parse_exif_date(const char *text, size_t size) {
    g_autofree char *date = g_strndup(text, size);
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();

    /* 2024:12:31 23:59:59 becomes ISO 8601. */
    if (strlen(date) < sizeof "2024:12:31 23:59:59" - 1)
        return 0;
    date[4] = date[7] = '-';
    date[19] = '\0';

    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(date, zone);

    return time ? g_date_time_to_unix(time) * G_USEC_PER_SEC : 0;
}

static ExifData *parse(const guint8 *exif, size_t size) {
    for (; size >= sizeof prefix && memcmp(exif, prefix, sizeof prefix) == 0; size -= sizeof prefix)
        exif += sizeof prefix;

    g_autoptr(GByteArray) block = g_byte_array_new();

    g_byte_array_append(block, (const guint8 *)prefix, sizeof prefix);
    g_byte_array_append(block, exif, MIN(size, MOST_EXIF_BYTES));
    return exif_data_new_from_data(block->data, block->len);
}

gint64 cli_taken_by_exif(const guint8 *exif, size_t size) {
    ExifData *data = parse(exif, size);
    const ExifEntry *entry = data ? exif_data_get_entry(data, EXIF_TAG_DATE_TIME_ORIGINAL) : NULL;
    gint64 taken = entry && entry->data ? cli_parse_exif_date((char *)entry->data, entry->size) : 0;

    exif_data_unref(data);
    return taken;
}

/* 0 if the tag is missing. */
static gint64 number_of(ExifData *data, ExifIfd directory, ExifTag tag) {
    const ExifEntry *entry = data ? exif_content_get_entry(data->ifd[directory], tag) : NULL;

    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort))
        return exif_get_short(entry->data, exif_data_get_byte_order(data));
    if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= sizeof(ExifLong))
        return exif_get_long(entry->data, exif_data_get_byte_order(data));
    return 0;
}

int cli_orientation_by_exif(const guint8 *exif, size_t size, int width, int height) {
    ExifData *data = parse(exif, size);
    gint64 orientation = number_of(data, EXIF_IFD_0, EXIF_TAG_ORIENTATION);
    gint64 wider_by = number_of(data, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_X_DIMENSION) -
                      number_of(data, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_Y_DIMENSION);

    exif_data_unref(data);
    return orientation < 1 || orientation > 8 || wider_by * (width - height) < 0 ? 1
                                                                                 : (int)orientation;
}

static tmsize_t read_stream(thandle_t stream, void *bytes, tmsize_t size) {
    return (tmsize_t)fread(bytes, 1, size, stream);
}

static toff_t seek_stream(thandle_t stream, toff_t offset, int whence) {
    return fseeko(stream, (off_t)offset, whence) == 0 ? ftello(stream) : -1;
}

static toff_t size_of_stream(thandle_t stream) {
    off_t place = ftello(stream);
    toff_t size = seek_stream(stream, 0, SEEK_END);

    seek_stream(stream, place, SEEK_SET);
    return size;
}

static int leave_open(G_GNUC_UNUSED thandle_t stream) {
    return 0;
}

static int keep_quiet(G_GNUC_UNUSED TIFF *tiff, G_GNUC_UNUSED void *context,
                      G_GNUC_UNUSED const char *module, G_GNUC_UNUSED const char *format,
                      G_GNUC_UNUSED va_list arguments) {
    return 1;
}

bool cli_read_exif_of_tiff(GBytes *file, gint64 *taken) {
    FILE *stream = fmemopen((void *)g_bytes_get_data(file, NULL), g_bytes_get_size(file), "r");
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    uint64_t offset;
    const char *date;

    if (!stream || !options)
        cli_fail(CLI_FAILED, "out of memory");
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_quiet, NULL);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_quiet, NULL);

    /* With O, the places of the strips are not read. */
    TIFF *tiff = TIFFClientOpenExt("", "rmO", stream, read_stream, read_stream, seek_stream,
                                   leave_open, size_of_stream, NULL, NULL, options);
    bool has_exif = tiff && TIFFGetField(tiff, TIFFTAG_EXIFIFD, &offset);

    if (has_exif && TIFFReadEXIFDirectory(tiff, offset) &&
        TIFFGetField(tiff, EXIFTAG_DATETIMEORIGINAL, &date))
        *taken = cli_parse_exif_date(date, strlen(date));
    if (tiff)
        TIFFClose(tiff);
    TIFFOpenOptionsFree(options);
    fclose(stream);
    return has_exif;
}
