/* A scan within a radius, through the bit slices. */
#ifndef RBIR_SKGRAPH_SEARCH_SLICE_SCAN_H
#define RBIR_SKGRAPH_SEARCH_SLICE_SCAN_H

#include "skgraph/search/query.h"

/* A scan's place among the slice groups, which it reads from the newest to the oldest. */
typedef struct skgraph_slice_scan {
    const skgraph_query *query;
    BlockNumber group;
    int pages_read; /* of the last slice group; probably of the next too */
    rbir_slice_query parts[RBIR_SLICE_PAGES];
} skgraph_slice_scan;

void skgraph_begin_slice_scan(skgraph_slice_scan *scan, skgraph_index *index,
                              const skgraph_query *query);

/* Lists the next group's rows that match. There is one unless scan->group says otherwise. */
int skgraph_scan_slice_group(skgraph_slice_scan *scan, skgraph_index *index,
                             skgraph_match *matches);

#endif
