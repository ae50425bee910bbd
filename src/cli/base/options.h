/* The command line. */
#ifndef RBIR_CLI_OPTIONS_H
#define RBIR_CLI_OPTIONS_H

#include "cli/report.h"

typedef enum cli_command { CLI_LOAD = 1, CLI_SEARCH = 2, CLI_DUPLICATES = 4 } cli_command;

typedef enum cli_prompt { CLI_PROMPT_IF_NEEDED, CLI_PROMPT_NEVER, CLI_PROMPT_ALWAYS } cli_prompt;

typedef struct cli_region {
    int x, y, width, height;
} cli_region;

typedef struct cli_color {
    char code[sizeof "#rrggbb"];
    double weight;
} cli_color;

typedef struct cli_options {
    cli_command command;
    char **operands; /* ends with NULL */

    const char *host, *port, *user, *database; /* NULL leaves it to libpq */
    cli_prompt prompt;
    const char *table;
    int jobs;

    bool store, prune;

    bool copies;
    GArray *colors;    /* of cli_color; NULL without --color */
    cli_region region; /* of width 0 without --region */
    int limit;

    bool json;
    const char *html;
} cli_options;

/* Exits after --help, --version and any mistake. */
cli_options cli_parse_options(int argc, char **argv);

#endif
