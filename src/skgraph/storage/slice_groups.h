/*
 * Slice groups: a sliced scheme's signatures once more, as bit slices, for scans within a radius.
 *
 * No cluster excludes such a signature, so these scans pass the clusters by. A group is four
 * adjacent slice pages, and mirrors the slots of up to five signature pages. Slots move only in an
 * odd epoch, so a scan meets each row once. The slices of a free slot mean nothing.
 */
#ifndef RBIR_SKGRAPH_STORAGE_SLICE_GROUPS_H
#define RBIR_SKGRAPH_STORAGE_SLICE_GROUPS_H

#include "skgraph/storage/pages.h"

/* Locks a group's page of this number. */
Buffer skgraph_lock_slice_page(skgraph_index *index, const skgraph_layout *layout,
                               BlockNumber group, int number, int mode);

skgraph_slice_header skgraph_read_slice_header(skgraph_index *index, const skgraph_layout *layout,
                                               BlockNumber group);

/* These two go by the copy of the meta page. */
static inline BlockNumber skgraph_first_scanned_group(const skgraph_index *index,
                                                      const skgraph_layout *layout) {
    return Min(index->meta.last_slice_group[layout->number],
               index->meta.last_used_group[layout->number]);
}

static inline bool skgraph_is_closed(const skgraph_index *index,
                                     const skgraph_signature_page *page) {
    return page->group > index->meta.last_open_group[page->header.scheme];
}

/* Opens the oldest closed groups, unless another backend has, and returns the newest, if any. */
BlockNumber skgraph_reopen_slice_groups(skgraph_index *index, const skgraph_layout *layout);

/* Locks the signature page that a slice group's first page lists at this place. */
Buffer skgraph_lock_mirrored(skgraph_index *index, const skgraph_layout *layout,
                             const skgraph_slice_header *first, int place);

/* Locks the first page of a group, perhaps a new one, that can mirror another signature page. */
Buffer skgraph_lock_open_slice_group(skgraph_index *index, const skgraph_layout *layout);

/*
 * Writes the slices of a slot, whose page is locked. This is a record of its own, which must come
 * before the one that fills the slot.
 */
void skgraph_mirror_slot(skgraph_index *index, const skgraph_layout *layout, Buffer buffer,
                         int slot, const uint8 *signature);

#endif
