/* What rbir duplicates writes to stdout. */
#ifndef RBIR_CLI_DUPLICATES_PRINT_H
#define RBIR_CLI_DUPLICATES_PRINT_H

#include "cli/duplicates/groups.h"

/* One path a line, after its kind if asked, and an empty line between groups. */
void cli_print_groups(const GPtrArray *groups, bool with_kinds);

void cli_print_groups_as_json(cli_connection *connection, const GPtrArray *groups);

/* Only those that are as they were loaded, and whose file to keep is too. */
void cli_print_spares(const GPtrArray *groups, bool ends_with_null);

#endif
