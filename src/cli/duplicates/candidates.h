/* Finds the rows that may hold the same picture, without opening a file. */
#ifndef RBIR_CLI_DUPLICATES_CANDIDATES_H
#define RBIR_CLI_DUPLICATES_CANDIDATES_H

#include "cli/db/table.h"
#include "cli/duplicates/mosaic_tree.h"

/*
 * Returns sets, each a GArray of two or more cli_mosaics. Two rows whose mosaics agree are in one
 * set, so a set may also be a chain whose ends have nothing in common.
 */
GPtrArray *cli_find_candidates(cli_connection *connection);

#endif
