/* The output of --json. */
#ifndef RBIR_CLI_OUTPUT_JSON_H
#define RBIR_CLI_OUTPUT_JSON_H

#include <jansson.h>

#include "cli/db/table.h"

json_t *cli_json_of_path(const char *path);
json_t *cli_json_of_row(const cli_row *row);
void cli_print_json(const json_t *value);

#endif
