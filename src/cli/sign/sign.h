/* The command rbir sign. */
#ifndef RBIR_CLI_SIGN_SIGN_H
#define RBIR_CLI_SIGN_SIGN_H

#include "cli/base/options.h"

extern const cli_command cli_sign_command;

#endif
