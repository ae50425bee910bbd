/* The output of rbir sign: a row for each file or frame, in one of three forms. */
#ifndef RBIR_CLI_SIGN_ROWS_H
#define RBIR_CLI_SIGN_ROWS_H

#include <jansson.h>

#include "cli/base/report.h"

typedef enum cli_row_form { CLI_AS_LINES, CLI_AS_JSON, CLI_AS_COPY } cli_row_form;

/* Appends the path, which may be NULL, and the values in the order in which they were set. */
void cli_format_row(GString *text, cli_row_form form, const char *path, json_t *values);

/* Prints the text of each file as soon as all files before it have theirs. */
typedef struct cli_row_printer {
    cli_row_form form;
    GMutex lock;
    GString **texts;
    size_t count, printed;
    bool has_rows;
} cli_row_printer;

void cli_begin_rows(cli_row_printer *printer, cli_row_form form, size_t files);
/* Takes the text. Any thread may call it, once for each file. */
void cli_print_rows(cli_row_printer *printer, size_t number, GString *text);
void cli_end_rows(cli_row_printer *printer);

#endif
