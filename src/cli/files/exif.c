/* Reads the date from EXIF. */
#include "cli/files/exif.h"

#include <libexif/exif-data.h>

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

gint64 cli_taken_by_exif(const guint8 *exif, size_t size) {
    for (; size >= sizeof prefix && memcmp(exif, prefix, sizeof prefix) == 0; size -= sizeof prefix)
        exif += sizeof prefix;

    g_autoptr(GByteArray) block = g_byte_array_new();

    g_byte_array_append(block, (const guint8 *)prefix, sizeof prefix);
    g_byte_array_append(block, exif, MIN(size, MOST_EXIF_BYTES));

    ExifData *data = exif_data_new_from_data(block->data, block->len);
    const ExifEntry *entry = data ? exif_data_get_entry(data, EXIF_TAG_DATE_TIME_ORIGINAL) : NULL;
    gint64 taken = entry && entry->data ? cli_parse_exif_date((char *)entry->data, entry->size) : 0;

    exif_data_unref(data);
    return taken;
}
