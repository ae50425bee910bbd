/* The three commands. */
#ifndef RBIR_CLI_COMMANDS_H
#define RBIR_CLI_COMMANDS_H

#include "cli/database.h"

cli_status cli_load(cli_connection *connection, const cli_options *options);
cli_status cli_search(cli_connection *connection, const cli_options *options);
cli_status cli_duplicates(cli_connection *connection, const cli_options *options);

#endif
