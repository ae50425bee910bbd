/*
 * Statements. A pooler may give each transaction another session, so nothing outlives one: no
 * setting, no prepared statement and no lock.
 */
#ifndef RBIR_CLI_DB_DATABASE_H
#define RBIR_CLI_DB_DATABASE_H

#include "cli/db/connection.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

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

/*
 * Makes an array of binary values, every stride-th from the first, whose type has this OID. The
 * caller frees it.
 */
GBytes *cli_array_of(Oid type, const cli_value *values, size_t count, size_t stride);

/* Outside these, each statement is a transaction. After a failed one, ending rolls back. */
void cli_begin(cli_connection *connection);
void cli_end(cli_connection *connection);

/* Replaces each {name} that the connection knows. */
char *cli_with_names(const cli_connection *connection, const char *sql);

/* Runs a statement, with its names replaced. Exits if the connection is lost. */
PGresult *cli_try_statement(cli_connection *connection, const char *sql, const cli_value *values,
                            size_t count);

/* For much data, whose text would be twice as long. The cli_get functions do not read these rows.
 */
PGresult *cli_query_in_binary(cli_connection *connection, const char *sql, cli_value value);

/* Passes on a result, or exits with the server's message. */
PGresult *cli_require(PGresult *result);

bool cli_succeeded(const PGresult *result);
bool cli_failed_with(const PGresult *result, const char *sqlstate);
const char *cli_error_of(const PGresult *result);

/* The arguments after the SQL are cli_values. */
#define CLI_TRY(connection, sql, ...)                                                              \
    cli_try_statement(connection, sql, (cli_value[]){{0}, __VA_ARGS__} + 1,                        \
                      sizeof((cli_value[]){{0}, __VA_ARGS__}) / sizeof(cli_value) - 1)
#define CLI_QUERY(...) cli_require(CLI_TRY(__VA_ARGS__))
#define CLI_RUN(...) PQclear(CLI_QUERY(__VA_ARGS__))

gint64 cli_get_integer(const PGresult *result, int row, int column);
double cli_get_double(const PGresult *result, int row, int column);
bool cli_get_boolean(const PGresult *result, int row, int column);
/* NULL for NULL. */
GBytes *cli_get_bytes(const PGresult *result, int row, int column);

#endif
