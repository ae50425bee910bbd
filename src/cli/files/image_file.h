/* Reads image files for the server. */
#ifndef RBIR_CLI_FILES_IMAGE_FILE_H
#define RBIR_CLI_FILES_IMAGE_FILE_H

#include "cli/base/report.h"

/* A message to the server must stay under 1 GiB. */
#define CLI_MOST_IMAGE_BYTES 1000000000

typedef struct cli_image_file {
    GBytes *original;
    GBytes *converted; /* a PNG, where the server cannot read the original; else NULL */
} cli_image_file;

void cli_clear_image_file(cli_image_file *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_image_file, cli_clear_image_file)

/* Returns NULL, or why the file is unreadable, for the caller to free. */
char *cli_read_image_file(const char *path, cli_image_file *file);

/* What to send to the server. */
GBytes *cli_readable_bytes(const cli_image_file *file);

bool cli_is_named_like_image(const char *path);

/*
 * Whether a regular file is meant as an image, by its name or else by its first bytes. Videos,
 * sidecars and documents are not.
 */
bool cli_is_meant_as_image(const char *path);

#endif
