/* The client rbir. */
#include <errno.h>
#include <stdio.h>

#include "cli/db/database.h"
#include "cli/duplicates/duplicates.h"
#include "cli/load/load.h"
#include "cli/search/search.h"

static const cli_program program = {
    .summary = "rbir loads photos into PostgreSQL and finds similar pictures, copies and colors.\n",
    .commands = (const cli_command *const[]){&cli_load_command, &cli_search_command,
                                             &cli_duplicates_command, NULL},
    .options = cli_database_options,
    .epilogue =
        "It connects as psql does; the PG* environment variables work too.\n"
        "\n"
        "Exit status: 0 done, 1 failed, 2 wrong usage, 3 a file was unreadable (load still\n"
        "loads the others), 4 no connection to the server.\n",
};

int main(int argc, char **argv) {
    char **operands;
    const cli_command *command = cli_parse_command_line(&program, argc, argv, &operands);
    cli_status status = command->run(operands);

    if (fflush(stdout) != 0 || ferror(stdout))
        cli_fail(CLI_FAILED, "cannot write the output: %s", g_strerror(errno));
    return (int)status;
}
