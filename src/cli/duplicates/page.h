/* The page of rbir duplicates --html. */
#ifndef RBIR_CLI_DUPLICATES_PAGE_H
#define RBIR_CLI_DUPLICATES_PAGE_H

#include "cli/duplicates/groups.h"

void cli_write_groups_page(cli_library *library, const GPtrArray *groups, const char *path);

#endif
