/* What the client says on stderr: messages, the progress bar and the exit status. */
#ifndef RBIR_CLI_BASE_REPORT_H
#define RBIR_CLI_BASE_REPORT_H

#include <glib.h>
#include <stdbool.h>

typedef enum cli_status {
    CLI_DONE = 0,
    CLI_FAILED = 1,
    CLI_USAGE = 2,
    CLI_UNREADABLE = 3,
    CLI_NO_CONNECTION = 4,
} cli_status;

/* All of these may be called from any thread. */
void cli_note(const char *format, ...) G_GNUC_PRINTF(1, 2);
G_GNUC_NORETURN void cli_fail(cli_status status, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The bar shows only on a terminal. */
void cli_start_progress(const char *task, size_t total);
void cli_advance_progress(void);
void cli_end_progress(void);

#endif
