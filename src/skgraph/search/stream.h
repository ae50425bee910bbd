/*
 * A search without an order, which returns rows page by page.
 *
 * If VACUUM moves rows meanwhile, it could miss or repeat them. So it notes the rows that it has
 * returned. Once it sees that rows move, it finds all again, and sorts to tell which are left.
 */
#ifndef RBIR_SKGRAPH_SEARCH_STREAM_H
#define RBIR_SKGRAPH_SEARCH_STREAM_H

#include "skgraph/search/query.h"

typedef struct skgraph_stream skgraph_stream;

/* Rows of these schemes that pass the query's filter, and, if they are its own, its radii. */
skgraph_stream *skgraph_begin_stream(skgraph_index *index, const skgraph_query *query,
                                     uint32 schemes, bool are_own);
bool skgraph_next_of_stream(skgraph_stream *stream, ItemPointer tid);
void skgraph_end_stream(skgraph_stream *stream);

#endif
