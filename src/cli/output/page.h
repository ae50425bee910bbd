/* The parts that the pages of --html share. A page needs no other file and has no script. */
#ifndef RBIR_CLI_OUTPUT_PAGE_H
#define RBIR_CLI_OUTPUT_PAGE_H

#include <stdio.h>

#include "cli/db/table.h"

/* Exits if a page cannot or should not be written there, before any work is spent on it. */
void cli_check_page_path(const char *path);

FILE *cli_open_page(const char *path, const char *title);
void cli_close_page(FILE *page, const char *path);

/* Writes any bytes so that they stay text. */
void cli_write_text(FILE *page, const char *text);

void cli_write_jpeg(FILE *page, GBytes *jpeg);

/* The caller may add to the caption of a row's card before it ends the card. */
void cli_start_card(FILE *page, cli_connection *connection, const cli_row *row);
void cli_end_card(FILE *page);

#endif
