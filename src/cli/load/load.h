/* The command rbir load. */
#ifndef RBIR_CLI_LOAD_LOAD_H
#define RBIR_CLI_LOAD_LOAD_H

#include "cli/base/options.h"

extern const cli_command cli_load_command;

#endif
