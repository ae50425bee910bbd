/* What the extension would compute of an image, computed here by the same code. */
#ifndef RBIR_CLI_FILES_DESCRIPTION_H
#define RBIR_CLI_FILES_DESCRIPTION_H

#include "cli/files/image_file.h"
#include "regions/extract.h"
#include "scheme/scheme.h"

/* The longer side of a stored thumbnail, which is all that image_correlation needs. */
#define CLI_THUMBNAIL_SIZE 128

/* Values of the extension's types are in their binary forms. */
typedef struct cli_description {
    int width, height;
    GBytes *thumbnail, *sig, *copy_sig, *mosaic, *regions, *subject_colors;
} cli_description;

/* Fills a zeroed description. Returns NULL, or why not, for the caller to free. */
char *cli_describe(const cli_image_file *file, cli_description *description);

void cli_clear_description(cli_description *description);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_description, cli_clear_description)

/* A reading that decodes the file once for all its uses, until the thread starts another. */
rbir_reading cli_cached_reading_of(const cli_image_file *file);

/* Returns NULL if the reading fails. The picture may be NULL. */
GBytes *cli_thumbnail_of(rbir_reading *reading, int size, rbir_picture *picture);

/* Returns NULL if the reading fails. The region may be NULL. */
GBytes *cli_regions_of(rbir_reading *reading, const rbir_box *region, rbir_region_purpose purpose);

/* Returns NULL if the reading fails. */
GBytes *cli_subject_colors_of(rbir_reading *reading);

GBytes *cli_signature_of(const rbir_scheme *scheme, const rbir_picture *picture);
GBytes *cli_signature_from_bits(const rbir_scheme *scheme, const uint8_t *bits);

#endif
