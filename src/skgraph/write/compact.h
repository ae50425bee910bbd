/*
 * Compacting a sliced scheme's slots. A scan of slices reads free slots too, so VACUUM closes the
 * newest slice groups and moves their rows to the older ones. Inserts reopen them one by one.
 */
#ifndef RBIR_SKGRAPH_WRITE_COMPACT_H
#define RBIR_SKGRAPH_WRITE_COMPACT_H

#include "skgraph/storage/pages.h"

/* If so few rows fill less than half of the groups that are scanned. Has an epoch of its own. */
void skgraph_compact_slots(skgraph_index *index, const skgraph_layout *layout, int64 rows);

#endif
