/* The page of rbir search --html. */
#ifndef RBIR_CLI_SEARCH_PAGE_H
#define RBIR_CLI_SEARCH_PAGE_H

#include "cli/search/hits.h"

void cli_write_search_page(cli_connection *connection, const char *path, const cli_request *request,
                           const GArray *hits);

#endif
