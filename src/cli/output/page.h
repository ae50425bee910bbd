/* The parts that the pages of --html share. A page needs no other file and has no script. */
#ifndef RBIR_CLI_OUTPUT_PAGE_H
#define RBIR_CLI_OUTPUT_PAGE_H

#include <stdio.h>

#include "cli/db/table.h"

/* Exits if a page cannot or should not be written there, before any work is spent on it. */
void cli_check_page_path(const char *path);

/*
 * One page can be open at a time. Closing it replaces the file whole or not at all. Do that before
 * printing anything, since a reader that closes stdout ends the client.
 */
FILE *cli_open_page(const char *title, const char *further_style);
void cli_close_page(FILE *page, const char *path);

/* Writes any bytes so that they stay text. */
void cli_write_text(FILE *page, const char *text);

/* Starts a link to an absolute path. The caller ends it. */
void cli_write_link(FILE *page, const char *path);

void cli_write_jpeg_uri(FILE *page, GBytes *jpeg);
void cli_write_jpeg(FILE *page, GBytes *jpeg);

/* A row's name with a link, its folder, its sizes and its date. */
void cli_write_caption(FILE *page, const cli_row *row);

/* A JPEG of the file, or NULL if it is not as it was loaded. Safe on any thread. */
GBytes *cli_preview_of(const cli_row *row, int side);

/* A JPEG of the stored image, or without one or for side 0 the thumbnail. NULL if the row is gone.
 */
GBytes *cli_stored_preview_of(cli_connection *connection, const cli_row *row, int side);

#endif
