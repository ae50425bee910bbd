/* What EXIF says of a picture: when it was taken, and how it lies. */
#ifndef RBIR_CLI_FILES_EXIF_H
#define RBIR_CLI_FILES_EXIF_H

#include <glib.h>
#include <stdbool.h>

/* Both give microseconds since 1970 by the camera's clock, whose zone is unknown; or 0. */
gint64 cli_parse_exif_date(const char *text, size_t size);
gint64 cli_taken_by_exif(const guint8 *exif, size_t size);

/* Returns whether the file has EXIF, which may lie anywhere in it. */
bool cli_read_exif_of_tiff(GBytes *file, gint64 *taken);

/* For pixels of this size. It is 1 if the block's own size shows that they have been turned. */
int cli_orientation_by_exif(const guint8 *exif, size_t size, int width, int height);

#endif
