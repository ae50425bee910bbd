/* The connection to the server. */
#ifndef RBIR_CLI_DB_CONNECTION_H
#define RBIR_CLI_DB_CONNECTION_H

#include <libpq-fe.h>

#include "cli/base/options.h"

typedef struct cli_connection {
    PGconn *server;

    /* Set by cli_open_table. */
    char *search_path;
    char *table;       /* quoted and with its schema */
    GHashTable *names; /* what each {name} in SQL stands for */
} cli_connection;

/* Those of every command: the server, the table and the number of jobs. */
extern const cli_option cli_connection_options[];

const char *cli_table_option(void);

/* Prompts for a password if need be, and exits on failure. */
cli_connection *cli_connect(void);

void cli_disconnect(cli_connection *connection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cli_connection, cli_disconnect)

#endif
