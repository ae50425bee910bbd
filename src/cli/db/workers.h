/* Spreads numbered tasks over several connections. */
#ifndef RBIR_CLI_DB_WORKERS_H
#define RBIR_CLI_DB_WORKERS_H

#include "cli/db/database.h"

typedef struct cli_tasks {
    const char *label; /* for the progress bar */
    size_t count;
    void (*run)(cli_connection *connection, size_t number, void *context);
    void *context;
    void (*finish)(cli_connection *connection); /* on each thread, at its end; may be NULL */
} cli_tasks;

/*
 * Runs each number below the count, in ascending order, on up to that many jobs: the given
 * connection and further ones like it, each with a thread.
 */
void cli_run_tasks(cli_connection *connection, int jobs, cli_tasks tasks);

#endif
