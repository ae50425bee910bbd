/* The command rbir duplicates. */
#ifndef RBIR_CLI_DUPLICATES_DUPLICATES_H
#define RBIR_CLI_DUPLICATES_DUPLICATES_H

#include "cli/base/options.h"

extern const cli_command cli_duplicates_command;

#endif
