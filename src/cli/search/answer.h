/* What rbir search hands to its page. */
#ifndef RBIR_CLI_SEARCH_ANSWER_H
#define RBIR_CLI_SEARCH_ANSWER_H

#include "cli/db/table.h"

typedef struct cli_region {
    int x, y, width, height;
} cli_region;

typedef struct cli_color {
    char code[sizeof "#rrggbb"];
    double weight;
} cli_color;

typedef struct cli_options {
    char **operands;
    bool copies;
    GArray *colors;    /* of cli_color; NULL without --color */
    cli_region region; /* of width 0 without --region */
    int limit;
    bool json;
    const char *html;
} cli_options;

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
