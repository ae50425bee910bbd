/* The command rbir search. */
#ifndef RBIR_CLI_SEARCH_SEARCH_H
#define RBIR_CLI_SEARCH_SEARCH_H

#include "cli/base/options.h"

extern const cli_command cli_search_command;

#endif
