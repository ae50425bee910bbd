/* The client's table: its shape, its indexes and its rows. */
#ifndef RBIR_CLI_DB_TABLE_H
#define RBIR_CLI_DB_TABLE_H

#include "cli/db/database.h"
#include "cli/files/file.h"

/*
 * Finds the table of --table and the extension. For loading, creates them or brings them up to
 * date. Exits if either is missing, or if the table has another shape.
 *
 * Afterwards SQL may say {table}, with an alias if it only reads, and in braces the name of any
 * column that version 0.1.0 did not have. Those are NULL in a row that is still as it left it.
 */
void cli_open_table(cli_connection *connection, bool for_loading);

/* Whether {regions} is a regionset. It is not in a table that no load has updated. */
bool cli_has_regions(const cli_connection *connection);

/* Whether one of the extension's indexes has this column or expression. */
bool cli_has_index(cli_connection *connection, const char *key);

/* Builds those of the indexes that the table lacks. */
void cli_index_table(cli_connection *connection);

/* What a row of version 0.1.0 does not know is zero. */
typedef struct cli_row {
    gint64 id;
    cli_file file; /* as it was when it was loaded */
    int width, height;
    bool has_sha256;
    guint8 sha256[CLI_SHA256_BYTES];
    char format[8];
    bool has_exif;
    gint64 taken; /* microseconds since 1970, by the camera's clock */
    bool is_of_other_host;
} cli_row;

/* A query that starts with these columns can be read by cli_get_row. */
#define CLI_ROW_COLUMNS                                                                            \
    "id, path_bytes, file_size, (extract(epoch FROM modified_at) * 1000000)::bigint,"              \
    " (extract(epoch FROM changed_at) * 1000000)::bigint, width, height, {file_device},"           \
    " {file_inode}, {file_sha256}, {format}, {has_exif},"                                          \
    " (extract(epoch FROM {taken_at}) * 1000000)::bigint, {file_host}"
#define CLI_AFTER_ROW 14

/* The caller frees file.path. */
cli_row cli_get_row(const PGresult *result, int row);

#endif
