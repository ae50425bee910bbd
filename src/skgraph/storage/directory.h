/* The directory: an append-only array of clusters. */
#ifndef RBIR_SKGRAPH_STORAGE_DIRECTORY_H
#define RBIR_SKGRAPH_STORAGE_DIRECTORY_H

#include "skgraph/storage/pages.h"

/* Reads the meta page afresh. Every id below the result is a cluster. */
uint32 skgraph_count_clusters(skgraph_index *index);

/* Locks the page that holds this cluster's entry. */
Buffer skgraph_lock_entry(skgraph_index *index, uint32 cluster, int mode);

static inline skgraph_entry *skgraph_entry_in(void *page, uint32 cluster) {
    return &((skgraph_directory_page *)page)->entries[cluster % SKGRAPH_DIRECTORY_FANOUT];
}

/* Locks the range page that serves this cluster, in an index with filter columns. */
Buffer skgraph_lock_ranges(skgraph_index *index, uint32 cluster, int mode);

/* Locks the entry's page, adds it to the change, and returns the entry to modify. */
skgraph_entry *skgraph_change_entry(skgraph_index *index, rbir_change *change, uint32 cluster);

/* Like skgraph_prefetch(), for the start of an entry. */
const skgraph_entry *skgraph_prefetch_entry(const skgraph_index *index, uint32 cluster);

static inline void skgraph_prefetch_ranked_part(const skgraph_entry *entry) {
    __builtin_prefetch(entry->centroid, 0, 2);
    __builtin_prefetch(&entry->scheme, 0, 2);
}

/* Whether this leads to rows split off since the index had so many clusters. */
static inline bool skgraph_is_split_since(uint32 right, uint32 clusters) {
    return right != SKGRAPH_NO_CLUSTER && right >= clusters;
}

static inline bool skgraph_leads_to_rows(const skgraph_entry *entry, uint32 clusters) {
    return entry->bounds.reach >= 0 || skgraph_is_split_since(entry->right, clusters);
}

/* Copies the entry, which must be of this scheme. */
void skgraph_read_entry(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                        skgraph_entry *entry);

/*
 * Locks the directory's last page, first adding one if it is full, and gives the id that the next
 * cluster gets. With a companion cluster, locks its page too, which may be the same buffer.
 */
Buffer skgraph_lock_directory_end(skgraph_index *index, uint32 *next_id, uint32 companion,
                                  Buffer *companion_buffer);

/* Adds an entry without edges to the image of that last page. */
skgraph_entry *skgraph_append_entry(void *page, const skgraph_layout *layout, BlockNumber block);

#endif
