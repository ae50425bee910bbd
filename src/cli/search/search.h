/* What rbir search hands to its page. */
#ifndef RBIR_CLI_SEARCH_H
#define RBIR_CLI_SEARCH_H

#include "cli/table.h"

typedef struct cli_hit {
    cli_row row;
    double distance;
    double correlation; /* with --copies */
} cli_hit;

typedef struct cli_answer {
    GBytes *image;   /* NULL with --color */
    char *region;    /* as a box; NULL without --region */
    char *signature; /* NULL with --copies */
    GArray *hits;    /* of cli_hit, nearest first */
} cli_answer;

void cli_write_search_page(cli_connection *connection, const cli_options *options,
                           const cli_answer *answer);

#endif
