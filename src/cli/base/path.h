/* Writes paths, which are any bytes, where text is wanted. */
#ifndef RBIR_CLI_BASE_PATH_H
#define RBIR_CLI_BASE_PATH_H

#include "cli/base/report.h"

/* Valid UTF-8, or only ASCII: every other byte is written as \xNN. */
char *cli_path_as_text(const char *path, bool only_ascii);

/* The path itself; but with a control character in it, in the shell's $'...' quotes. */
char *cli_path_as_line(const char *path);

/* Say "PATH: REASON" on stderr. */
void cli_note_path(const char *path, const char *reason);
G_GNUC_NORETURN void cli_fail_path(cli_status status, const char *path, const char *reason);

#endif
