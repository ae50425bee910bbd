/* Images on their way into the table. */
#ifndef RBIR_CLI_LOAD_BATCH_H
#define RBIR_CLI_LOAD_BATCH_H

#include "cli/db/database.h"
#include "cli/files/image_file.h"
#include "cli/files/walk.h"

typedef struct cli_upload {
    const cli_file *file;
    bool store;              /* whether to keep the file's bytes */
    bool has_row, is_stored; /* before this load */
    gint64 id;               /* of that row */
    cli_image_file image;    /* while it is in a batch */
    char *fault;             /* why it is unreadable, or NULL */
} cli_upload;

/* Small files share a statement, which would otherwise cost half as much as their signatures. */
#define CLI_BATCH_FILES 32

typedef struct cli_batch {
    cli_upload *uploads[CLI_BATCH_FILES];
    size_t count;
    size_t bytes;
} cli_batch;

/* Reads the file, and adds it to the batch or notes its fault. Files must come in path order. */
void cli_add_to_batch(cli_connection *connection, cli_batch *batch, cli_upload *upload);

/* Gives each file in the batch a row or a fault, and empties the batch. */
void cli_send_batch(cli_connection *connection, cli_batch *batch);

#endif
