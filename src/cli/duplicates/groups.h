/* Groups of copies. */
#ifndef RBIR_CLI_DUPLICATES_GROUPS_H
#define RBIR_CLI_DUPLICATES_GROUPS_H

#include "cli/duplicates/pictures.h"

typedef struct cli_member {
    const cli_row *row;
    double correlation; /* with the first of its group */
} cli_member;

/*
 * Returns groups, each a GArray of two or more cli_members, in the order of their first paths.
 * Every member has been confirmed as a copy of the first itself, never by way of a third.
 */
GPtrArray *cli_find_groups(cli_connection *connection, int jobs, const cli_pictures *pictures);

#endif
