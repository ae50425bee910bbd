/* --prune, the only thing that deletes rows. */
#ifndef RBIR_CLI_LOAD_PRUNE_H
#define RBIR_CLI_LOAD_PRUNE_H

#include "cli/load/inventory.h"

/*
 * Takes the cli_knowns whose files are gone. Says why, and returns true, if some of them look as if
 * they lay on a disk that is not mounted.
 */
bool cli_refuse_pruning(const cli_inventory *inventory, const GPtrArray *gone);

void cli_prune(cli_connection *connection, const GPtrArray *gone);

#endif
