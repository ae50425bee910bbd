/* The client's table: its shape, its indexes and its rows. */
#ifndef RBIR_CLI_DB_TABLE_H
#define RBIR_CLI_DB_TABLE_H

#include "cli/db/database.h"
#include "cli/files/walk.h"

/* The longer side of a stored thumbnail, which is all that image_correlation needs. */
#define CLI_THUMBNAIL_SIZE "128"

/*
 * Makes {table} stand for the table of --table and puts the extension on the search path. Exits if
 * either is missing and may not be created, or if the table has another shape.
 */
void cli_open_table(cli_connection *connection, bool create);

/* Whether a skgraph index has this column or expression. */
bool cli_has_index(cli_connection *connection, const char *key);

/* Builds those of the skgraph indexes that the table lacks. */
void cli_index_table(cli_connection *connection);

typedef struct cli_row {
    gint64 id;
    cli_file file; /* as it was when it was loaded */
    int width, height;
} cli_row;

/* A query that starts with these columns can be read by cli_get_row. */
#define CLI_ROW_COLUMNS                                                                            \
    "id, path_bytes, file_size, (extract(epoch FROM modified_at) * 1000000)::bigint,"              \
    " (extract(epoch FROM changed_at) * 1000000)::bigint, width, height"
#define CLI_AFTER_ROW 7

/* The caller frees file.path. */
cli_row cli_get_row(const PGresult *result, int row);

#endif
