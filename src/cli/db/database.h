/* Connections and statements. */
#ifndef RBIR_CLI_DB_DATABASE_H
#define RBIR_CLI_DB_DATABASE_H

#include <libpq-fe.h>

#include "cli/base/options.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

typedef struct cli_connection {
    PGconn *server;
    GHashTable *statements; /* SQL to the name that it is prepared under */
    char *table;            /* quoted and with its schema; stands for {table} in SQL */
} cli_connection;

/* Those of every command: the server, the table and the number of jobs. */
extern const cli_option cli_database_options[];

const char *cli_table_option(void);
int cli_jobs_option(void);

/* Prompts for a password if need be, and exits on failure. */
cli_connection *cli_connect(void);

/* One more to the same table, with the same search path. Returns NULL on failure. */
cli_connection *cli_connect_again(cli_connection *first);

void cli_disconnect(cli_connection *connection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cli_connection, cli_disconnect)

/* A statement's parameter. One that is all zero is NULL. */
typedef struct cli_value {
    const char *bytes;
    int size;
    bool is_binary;
    char digits[24]; /* stands in for bytes */
} cli_value;

cli_value cli_text(const char *text);
cli_value cli_integer(gint64 number);
cli_value cli_binary(const void *bytes, size_t size);
cli_value cli_bytes(GBytes *bytes);

/* Runs a statement, which is prepared on first use. Exits if the connection is lost. */
PGresult *cli_try_statement(cli_connection *connection, const char *sql, const cli_value *values,
                            size_t count);

/* Passes on a result, or exits with the server's message. */
PGresult *cli_require(PGresult *result);

bool cli_succeeded(const PGresult *result);
bool cli_failed_with(const PGresult *result, const char *sqlstate);
const char *cli_error_of(const PGresult *result);

/* Whether the statement failed because it was given an unreadable image. */
bool cli_image_was_at_fault(const PGresult *result);

/* The arguments after the SQL are cli_values. */
#define CLI_TRY(connection, sql, ...)                                                              \
    cli_try_statement(connection, sql, (cli_value[]){{0}, __VA_ARGS__} + 1,                        \
                      sizeof((cli_value[]){{0}, __VA_ARGS__}) / sizeof(cli_value) - 1)
#define CLI_QUERY(...) cli_require(CLI_TRY(__VA_ARGS__))
#define CLI_RUN(...) PQclear(CLI_QUERY(__VA_ARGS__))

gint64 cli_get_integer(const PGresult *result, int row, int column);
double cli_get_double(const PGresult *result, int row, int column);
bool cli_get_boolean(const PGresult *result, int row, int column);
GBytes *cli_get_bytes(const PGresult *result, int row, int column);

#endif
