/* Signature pages: slots that hold whole signatures. Only a sliced scheme's ever move. */
#ifndef RBIR_SKGRAPH_STORAGE_SLOTS_H
#define RBIR_SKGRAPH_STORAGE_SLOTS_H

#include "skgraph/storage/pages.h"

typedef struct skgraph_slot {
    ItemPointerData tid;
    uint8 signature[FLEXIBLE_ARRAY_MEMBER];
} skgraph_slot;

static inline int skgraph_slot_offset(const skgraph_layout *layout, int slot) {
    return (int)sizeof(skgraph_signature_page) + slot * layout->slot_bytes;
}

static inline skgraph_slot *skgraph_slot_in(void *page, const skgraph_layout *layout, int slot) {
    return (skgraph_slot *)((char *)page + skgraph_slot_offset(layout, slot));
}

/* A slot of a locked page, or NULL if it is free. */
static inline const skgraph_slot *skgraph_used_slot(void *page, const skgraph_layout *layout,
                                                    int number) {
    const skgraph_slot *slot;

    if (number >= (int)((const skgraph_header *)page)->count)
        return NULL;
    slot = skgraph_slot_in(page, layout, number);
    return ItemPointerIsValid(&slot->tid) ? slot : NULL;
}

/* The row's signature in its locked page, or NULL if VACUUM has freed the slot. */
static inline const uint8 *skgraph_signature_in(void *page, const skgraph_layout *layout,
                                                const skgraph_row *row) {
    const skgraph_slot *slot = skgraph_used_slot(page, layout, row->slot);

    return slot && memcmp(&slot->tid, &row->tid, sizeof(row->tid)) == 0 ? slot->signature : NULL;
}

/* Raises an error if a signature read from this block is not one of its scheme. */
void skgraph_check_signature(const skgraph_index *index, const skgraph_layout *layout,
                             BlockNumber block, const uint8 *signature);

/* Copies and checks the row's signature. False if VACUUM has freed the slot. */
bool skgraph_read_signature(skgraph_index *index, const skgraph_layout *layout,
                            const skgraph_row *row, uint8 *signature);

/*
 * Adds to a change: fills a free slot, and points the row to it. If the row already names a block,
 * that page is tried first, except in a sliced scheme. Returns the image of the page.
 */
void *skgraph_store_signature(skgraph_index *index, rbir_change *change,
                              const skgraph_layout *layout, const uint8 *signature,
                              skgraph_row *row);

/*
 * The same for a row of a cluster that keeps signature pages of its own, of which this is the
 * newest. If no page has room, it gets another, which is not listed for other clusters.
 */
void skgraph_store_beside(skgraph_index *index, rbir_change *change, const skgraph_layout *layout,
                          const uint8 *signature, BlockNumber newest, skgraph_row *row);

/* Adds to a change that holds the page's image: lists it as having free slots, if it is not. */
void skgraph_list_free_slots(skgraph_index *index, rbir_change *change, Buffer buffer,
                             skgraph_signature_page *page);

/* Lists the pages of a slice group that have free slots, and returns the group before. */
BlockNumber skgraph_list_slice_group(skgraph_index *index, const skgraph_layout *layout,
                                     BlockNumber group);

/* Takes the pages off the list, though others may add some meanwhile. */
void skgraph_clear_free_slots(skgraph_index *index, const skgraph_layout *layout);

#endif
