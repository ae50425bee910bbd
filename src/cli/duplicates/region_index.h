/* The regions of many pictures in memory, looked up by their words. */
#ifndef RBIR_CLI_DUPLICATES_REGION_INDEX_H
#define RBIR_CLI_DUPLICATES_REGION_INDEX_H

#include <glib.h>

#include "regions/postings.h"

/* Pictures are known by their places among the sets. */
typedef struct cli_region_index {
    guint set_count;
    guint32 *starts; /* of each word's postings, and their end */
    rbir_posting *postings;
} cli_region_index;

/* What an entry takes in its set and in the index. */
#define CLI_INDEXED_ENTRY_BYTES (RBIR_REGION_ENTRY_BYTES + sizeof(rbir_posting))

cli_region_index cli_index_regions(const rbir_regionset *sets, guint count);
void cli_clear_region_index(cli_region_index *index);

/* One thread's memory for searching an index. */
typedef struct cli_region_search cli_region_search;

cli_region_search *cli_new_region_search(const cli_region_index *index);
void cli_free_region_search(cli_region_search *search);

/* Finds and counts the sets, from the first place on, that have regions in common with the query.
 */
guint cli_search_regions(cli_region_search *search, const rbir_regionset *query, guint first);

/*
 * Gives the next that passes the first check of matching, the likeliest
 * first. It gives up after a long run of others. False at the end.
 */
bool cli_next_candidate(cli_region_search *search, guint *place);

#endif
