/* For --edited: crops, watermarks and the like, which are found through their regions. */
#ifndef RBIR_CLI_DUPLICATES_EDITS_H
#define RBIR_CLI_DUPLICATES_EDITS_H

#include "cli/duplicates/groups.h"

/* Exits unless the table has regions. */
void cli_require_regions(cli_connection *connection);

/* Adds to the groups, merges them and makes new ones. An edited file's own spares follow it. */
void cli_add_edits(cli_library *library, GPtrArray *groups);

#endif
