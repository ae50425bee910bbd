/* The extension in the client's database. */
#ifndef RBIR_CLI_DB_EXTENSION_H
#define RBIR_CLI_DB_EXTENSION_H

#include "cli/db/database.h"

/*
 * Puts it on the search path, and compares its version with the client's. For loading, creates or
 * updates it if need be, and exits unless the versions are then equal.
 */
void cli_open_extension(cli_connection *connection, bool for_loading);

/* Begins a transaction in which no other load creates anything. */
void cli_begin_creating(cli_connection *connection);

/* The type must be one of PostgreSQL's or of the extension's. */
Oid cli_type_named(cli_connection *connection, const char *name);

#endif
