/* Which file to keep, where none has more detail. */
#ifndef RBIR_CLI_DUPLICATES_RANKING_H
#define RBIR_CLI_DUPLICATES_RANKING_H

#include "cli/duplicates/entries.h"

/* For --prefer. Earlier folders come first. Exits unless it is a folder. */
void cli_prefer_folder(const char *folder);

/* Negative if only the first is outside a recycle bin, or else if it has more of a camera's EXIF.
 */
int cli_compare_provenance(const cli_entry *a, const cli_entry *b);

/* Negative if the first is the better to keep. A total order. */
int cli_compare_entries(const cli_entry *a, const cli_entry *b);

/* Likewise for the pictures of a group of edits, among which the original is to be first. */
int cli_compare_versions(const cli_entry *a, const cli_entry *b);

#endif
