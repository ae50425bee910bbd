/* The client rbir. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/db/connection.h"
#include "cli/duplicates/duplicates.h"
#include "cli/load/load.h"
#include "cli/search/search.h"
#include "cli/sign/sign.h"

static const cli_program program = {
    .summary = "rbir loads photos into PostgreSQL and finds similar pictures, copies and colors.\n",
    .commands = (const cli_command *const[]){&cli_load_command, &cli_search_command,
                                             &cli_duplicates_command, &cli_sign_command, NULL},
    .options = cli_connection_options,
    .epilogue =
        "It connects as psql does; the PG* environment variables work too.\n"
        "\n"
        "Exit status: 0 done, 1 failed, 2 wrong usage, 3 a file was unreadable (load and sign\n"
        "still take the others), 4 no connection to the server.\n",
};

/*
 * A closed descriptor would be given to the database's socket, and the output would go there. These
 * stand-ins refuse every use, as closed ones do.
 */
static void occupy_closed_descriptors(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 &&
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            _exit(CLI_FAILED);
}

int main(int argc, char **argv) {
    occupy_closed_descriptors();
    /* A limit on the size of files then fails a write, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
    /* Where this is inherited as ignored, a decoder's exit status is lost. */
    signal(SIGCHLD, SIG_DFL);

    char **operands;
    const cli_command *command = cli_parse_command_line(&program, argc, argv, &operands);
    cli_status status = command->run(operands);

    if (fflush(stdout) != 0 || ferror(stdout))
        cli_fail(CLI_FAILED, "cannot write the output: %s", g_strerror(errno));
    return (int)status;
}
