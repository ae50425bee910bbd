/* Writes rows. */
#ifndef RBIR_CLI_LOAD_STORE_H
#define RBIR_CLI_LOAD_STORE_H

#include "cli/db/table.h"
#include "cli/files/description.h"

/* The columns that a change sets. */
typedef enum cli_parts {
    CLI_PATH = 1,
    CLI_STATUS = 2,  /* the file's size, times and identity */
    CLI_PICTURE = 4, /* what version 0.1.0 computed too */
    CLI_DETAILS = 8, /* what it did not */
    CLI_DATA = 16,   /* the file's bytes */
    CLI_PROBLEM = 32,
    CLI_NEW_ROW = 64, /* not by id: a row is added, or the one with this path is replaced */
} cli_parts;

typedef struct cli_change {
    unsigned parts;
    gint64 id;
    const cli_file *file;
    guint8 sha256[CLI_SHA256_BYTES];
    const char *format;
    bool has_exif;
    gint64 taken;
    cli_description description;
    GBytes *data;
    const char *problem;
} cli_change;

/* Makes changes that have equal parts in one statement. Not for several threads at once. */
PGresult *cli_try_changes(cli_connection *connection, const cli_change *const *changes,
                          size_t count);

#endif
