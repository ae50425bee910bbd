/* Pictures that share a large part are versions of one another. */
#ifndef RBIR_CLI_DUPLICATES_VERSIONS_H
#define RBIR_CLI_DUPLICATES_VERSIONS_H

#include "cli/duplicates/entries.h"
#include "regions/match.h"

/* A picture: a file to keep, and any spares of it. */
typedef struct cli_version {
    cli_entry *entry;
    GArray *group; /* or NULL */

    int colored_cells;         /* of its mosaic */
    struct cli_version *first; /* that it is an edit of, or NULL */
    rbir_shared_part part;     /* a is the first */
} cli_version;

/*
 * Makes each of an array of cli_versions an edit of the earliest that it shares a part with, and
 * that is itself no edit. Their firsts must be NULL.
 */
void cli_match_versions(cli_connection *connection, const GPtrArray *versions);

#endif
