/* When a picture was taken. */
#ifndef RBIR_CLI_FILES_EXIF_H
#define RBIR_CLI_FILES_EXIF_H

#include <glib.h>

/* Both give microseconds since 1970 by the camera's clock, whose zone is unknown; or 0. */
gint64 cli_parse_exif_date(const char *text, size_t size);
gint64 cli_taken_by_exif(const guint8 *exif, size_t size);

#endif
