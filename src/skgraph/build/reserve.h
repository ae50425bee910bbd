/*
 * A process reserves most pages for a group of rows at once. Processes that extended the file page
 * by page would wait for each other, and write each page twice.
 */
#ifndef RBIR_SKGRAPH_BUILD_RESERVE_H
#define RBIR_SKGRAPH_BUILD_RESERVE_H

#include "skgraph/storage/pages.h"

/* No more than so many rows will take: skgraph_new_page() hands them out. Returns the first. */
BlockNumber skgraph_reserve_pages(skgraph_index *index, const skgraph_layout *layout, int rows);

/* Writes them out, from the first on. */
void skgraph_flush_reserved(skgraph_index *index, BlockNumber first);

#endif
