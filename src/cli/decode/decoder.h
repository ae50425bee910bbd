/* HEIC and AVIF, whose decoders are kept out of the server. */
#ifndef RBIR_CLI_FILES_HEIF_H
#define RBIR_CLI_FILES_HEIF_H

#include <glib.h>

/* Makes an upright PNG of the primary image. Returns NULL, or why not, for the caller to free. */
char *cli_convert_heif(GBytes *heif, GBytes **png);

#endif
