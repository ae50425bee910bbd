/* The output of --json. */
#ifndef RBIR_CLI_JSON_H
#define RBIR_CLI_JSON_H

#include <jansson.h>

#include "cli/table.h"

json_t *cli_json_of_row(const cli_row *row);
void cli_print_json(const json_t *value);

#endif
