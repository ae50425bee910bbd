/* Lets rows follow files that were moved or renamed. */
#ifndef RBIR_CLI_LOAD_MOVES_H
#define RBIR_CLI_LOAD_MOVES_H

#include "cli/load/inventory.h"

/*
 * Returns the number of rows that got another path, and renews the inventory if there are any. With
 * will_prune, rows under the roots are about to be deleted unless they move.
 */
size_t cli_follow_moves(cli_connection *connection, cli_inventory *inventory, bool will_prune);

#endif
