/* Finds what rbir search was asked for. */
#ifndef RBIR_CLI_SEARCH_HITS_H
#define RBIR_CLI_SEARCH_HITS_H

#include "cli/db/table.h"
#include "cli/search/request.h"
#include "regions/match.h"

typedef struct cli_hit {
    cli_row row;
    double distance;
    double correlation;    /* for CLI_COPIES */
    GBytes *thumbnail;     /* likewise */
    rbir_shared_part part; /* a is the query; all zero without one */
    bool is_gone;
} cli_hit;

/* Returns cli_hits, the best first. */
GArray *cli_find_hits(cli_connection *connection, const cli_request *request);

#endif
