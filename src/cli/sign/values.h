/* What rbir sign can say of an image. Each value is the one that a SQL function gives. */
#ifndef RBIR_CLI_SIGN_VALUES_H
#define RBIR_CLI_SIGN_VALUES_H

#include <jansson.h>

#include "cli/files/image_file.h"
#include "scheme/scheme.h"

typedef enum cli_value_kind {
    CLI_SIGNATURE,
    CLI_VARIANTS,
    CLI_STORED_REGIONS,
    CLI_REGION_QUERY,
    CLI_SUBJECT_COLORS,
    CLI_PDQ_QUALITY,
} cli_value_kind;

typedef struct cli_wanted_value {
    cli_value_kind kind;
    const rbir_scheme *scheme; /* for the first two kinds */
    const char *name;          /* in JSON */
} cli_wanted_value;

/*
 * Adds a string, a number or an array of strings to the object for each wanted value. Returns NULL,
 * or why the image is unreadable, for the caller to free.
 */
char *cli_compute_values(const cli_image_file *file, const GArray *wanted, json_t *object);

#endif
