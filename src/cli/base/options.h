/* The command line. Each command declares its own options, and keeps their values. */
#ifndef RBIR_CLI_BASE_OPTIONS_H
#define RBIR_CLI_BASE_OPTIONS_H

#include "cli/base/report.h"

/*
 * Has one of flag, text and parse. Commands may share a name if they agree on whether it takes a
 * value, since options may stand before the command.
 */
typedef struct cli_option {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* its name in the help; NULL if there is none */
    const char *help;
    bool *flag;
    const char **text;
    void (*parse)(const char *value);
} cli_option;

typedef struct cli_command {
    const char *name;
    const char *usage;         /* whole lines of the help */
    const cli_option *options; /* up to one without a name */
    /* Both get the operands, up to a NULL. The first exits on wrong usage. */
    void (*check)(char **operands);
    cli_status (*run)(char **operands);
} cli_command;

typedef struct cli_program {
    const char *summary, *epilogue;     /* the start and the end of the help */
    const cli_command *const *commands; /* up to a NULL */
    const cli_option *options;          /* of every command */
} cli_program;

/* Applies the options and finds the operands. Exits after --help, --version and any mistake. */
const cli_command *cli_parse_command_line(const cli_program *program, int argc, char **argv,
                                          char ***operands);

/* Exits unless the text is a whole number in that range. */
int cli_parse_integer(const char *what, const char *text, int least, int most);

#endif
