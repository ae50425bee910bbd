/* Reads files on all cores, and stores what they show. */
#ifndef RBIR_CLI_LOAD_INGEST_H
#define RBIR_CLI_LOAD_INGEST_H

#include "cli/load/inventory.h"

typedef enum cli_outcome {
    CLI_ADDED,
    CLI_UPDATED,
    CLI_COMPLETED, /* the file is as it was, and its row of version 0.1.0 has what it lacked */
    CLI_FAULTY,    /* named on stderr; its row, if it has one, is marked */
    CLI_NO_IMAGE,
    CLI_LEFT_ALONE,
    CLI_OUTCOMES
} cli_outcome;

typedef struct cli_job {
    const cli_file *file;   /* NULL for a row to complete whose file the walk did not find */
    const cli_known *known; /* NULL for a new file */
    bool may_be_namesake;   /* of another machine's file */
    bool stores;            /* whether the row is to hold the file's bytes */
    cli_outcome outcome;    /* set once it is done */
} cli_job;

void cli_ingest(cli_connection *connection, cli_job *jobs, size_t count);

/* Leaves a row out of results until its file can be read again. */
void cli_mark_row(cli_connection *connection, const cli_row *row, const char *problem);

#endif
