/*
 * Slabs: the signatures of a sliced scheme once more, as bit slices, for scans within a radius.
 *
 * No cluster excludes such a signature, so these scans pass the clusters by. A slab is a page for
 * each sheet, and mirrors the slots of up to five signature pages. Slots never move, so a scan
 * meets each row once. The slices of a free slot mean nothing.
 */
#ifndef RBIR_SKGRAPH_STORAGE_SLICE_GROUPS_H
#define RBIR_SKGRAPH_STORAGE_SLICE_GROUPS_H

#include "skgraph/search/query.h"

/* A scan's place among the slabs, which it reads from the newest to the oldest. */
typedef struct skgraph_slab_scan {
    const skgraph_query *query;
    BlockNumber slab;
    int sheets_read; /* of the last slab; probably of the next too */
    rbir_sheet_probe probes[RBIR_SHEETS];
} skgraph_slab_scan;

/* Locks a slab's page for the sheet of this number. */
Buffer skgraph_lock_sheet(skgraph_index *index, const skgraph_layout *layout, BlockNumber slab,
                          int number, int mode);

/* Locks the signature page that a slab's first page lists at this place. */
Buffer skgraph_lock_mirrored(skgraph_index *index, const skgraph_layout *layout,
                             const skgraph_sheet_header *first, int place);

/* Locks the first page of a slab, perhaps a new one, that can mirror another signature page. */
Buffer skgraph_lock_open_slab(skgraph_index *index, const skgraph_layout *layout);

/*
 * Writes the slices of a slot, whose page is locked. This is a record of its own, which must come
 * before the one that fills the slot.
 */
void skgraph_mirror_slot(skgraph_index *index, const skgraph_layout *layout, Buffer buffer,
                         int slot, const uint8 *signature);

void skgraph_begin_slab_scan(skgraph_slab_scan *scan, skgraph_index *index,
                             const skgraph_query *query);

/* Lists the next slab's rows that match. There is one unless scan->slab is SKGRAPH_NO_SLAB. */
int skgraph_scan_slab(skgraph_slab_scan *scan, skgraph_index *index, skgraph_match *matches);

#endif
