/* Signature pages: slots that hold whole signatures. */
#include "skgraph/storage/slots.h"

#include "miscadmin.h"

#include "skgraph/storage/slice_groups.h"

/* Pages fill up anywhere in the free list. An insert passes only so many, as it holds up scans. */
#define MOST_UNLISTED 32

void skgraph_check_signature(const skgraph_index *index, const skgraph_layout *layout,
                             BlockNumber block, const uint8 *signature) {
    if (layout->scheme->check(signature))
        skgraph_report_damage(index, block, "a signature is not valid");
}

bool skgraph_read_signature(skgraph_index *index, const skgraph_layout *layout,
                            const skgraph_row *row, uint8 *signature) {
    Buffer buffer =
        skgraph_lock(index, row->block, BUFFER_LOCK_SHARE, SKGRAPH_SIGNATURE_PAGE, layout->number);
    const uint8 *stored = skgraph_signature_in(rbir_page(buffer), layout, row);

    if (stored)
        memcpy(signature, stored, layout->signature_bytes);
    UnlockReleaseBuffer(buffer);
    if (stored)
        skgraph_check_signature(index, layout, row->block, signature);
    return stored != NULL;
}

static void format_signature_page(void *page, const skgraph_layout *layout) {
    skgraph_format_page(page, SKGRAPH_SIGNATURE_PAGE, layout->number,
                        sizeof(skgraph_signature_page));
    ((skgraph_signature_page *)page)->next_free = InvalidBlockNumber;
}

static void fill_slot(void *page, const skgraph_layout *layout, const skgraph_row *row,
                      const uint8 *signature) {
    skgraph_header *header = page;
    skgraph_slot *slot = skgraph_slot_in(page, layout, row->slot);

    slot->tid = row->tid;
    memcpy(slot->signature, signature, layout->signature_bytes);
    if (row->slot == header->count) {
        header->count++;
        rbir_set_used(page, (char *)slot + layout->slot_bytes - (char *)page);
    }
}

void skgraph_list_free_slots(skgraph_index *index, rbir_change *change, Buffer buffer,
                             skgraph_signature_page *page) {
    skgraph_meta_page *meta;

    if (page->is_listed)
        return;
    meta = rbir_change_page(change, skgraph_lock_meta(index, BUFFER_LOCK_EXCLUSIVE));
    page->is_listed = true;
    page->next_free = meta->free_slots[page->header.scheme];
    meta->free_slots[page->header.scheme] = BufferGetBlockNumber(buffer);
}

static BlockNumber list_new_page(skgraph_index *index, const skgraph_layout *layout) {
    Buffer group = layout->is_sliced ? skgraph_lock_open_slice_group(index, layout) : InvalidBuffer;
    Buffer buffer = skgraph_new_page(index);
    BlockNumber block = BufferGetBlockNumber(buffer);
    rbir_change change = skgraph_begin_change(index);
    skgraph_signature_page *page = rbir_change_page(&change, buffer);

    format_signature_page(page, layout);
    if (layout->is_sliced) {
        skgraph_slice_header *first = rbir_change_page(&change, group);

        page->group = first->group;
        page->place = first->header.count++;
        first->mirrored[page->place] = block;
    }
    skgraph_list_free_slots(index, &change, buffer, page);
    rbir_finish_change(&change);
    return block;
}

/* Takes a full page off the list if it is still at the front, and releases it. */
static void unlist_page(skgraph_index *index, const skgraph_layout *layout, Buffer buffer) {
    Buffer meta_buffer = skgraph_lock_meta(index, BUFFER_LOCK_EXCLUSIVE);
    rbir_change change;
    skgraph_signature_page *page;
    skgraph_meta_page *meta;

    if (index->meta.free_slots[layout->number] != BufferGetBlockNumber(buffer)) {
        UnlockReleaseBuffer(meta_buffer);
        UnlockReleaseBuffer(buffer);
        return;
    }
    change = skgraph_begin_change(index);
    page = rbir_change_page(&change, buffer);
    meta = rbir_change_page(&change, meta_buffer);
    meta->free_slots[layout->number] = page->next_free;
    page->next_free = InvalidBlockNumber;
    page->is_listed = false;
    rbir_finish_change(&change);
}

/* Locks the page, and says whether one of its first slots is free. */
static bool find_free_slot(skgraph_index *index, const skgraph_layout *layout, BlockNumber block,
                           int slots, Buffer *buffer, uint16 *slot) {
    skgraph_header *page;

    *buffer =
        skgraph_lock(index, block, BUFFER_LOCK_EXCLUSIVE, SKGRAPH_SIGNATURE_PAGE, layout->number);
    page = rbir_page(*buffer);
    if (layout->is_sliced && !index->is_building) {
        skgraph_read_meta(index);
        if (skgraph_is_closed(index, rbir_page(*buffer)))
            return false;
    }
    /* A build frees no slots. */
    for (*slot = index->is_building ? page->count : 0; *slot < slots; ++*slot)
        if (!skgraph_used_slot(page, layout, *slot))
            return true;
    return false;
}

BlockNumber skgraph_list_slice_group(skgraph_index *index, const skgraph_layout *layout,
                                     BlockNumber group) {
    skgraph_slice_header first = skgraph_read_slice_header(index, layout, group);

    for (int place = 0; place < (int)first.header.count; place++) {
        Buffer buffer;
        uint16 slot;

        if (find_free_slot(index, layout, first.mirrored[place], layout->slots, &buffer, &slot)) {
            rbir_change change = skgraph_begin_change(index);

            skgraph_list_free_slots(index, &change, buffer, rbir_change_page(&change, buffer));
            rbir_finish_change(&change);
        } else {
            UnlockReleaseBuffer(buffer);
        }
    }
    return first.previous;
}

void skgraph_clear_free_slots(skgraph_index *index, const skgraph_layout *layout) {
    for (BlockNumber turns = RelationGetNumberOfBlocks(index->relation); turns > 0; turns--) {
        CHECK_FOR_INTERRUPTS();
        skgraph_read_meta(index);
        if (index->meta.free_slots[layout->number] == InvalidBlockNumber)
            return;
        unlist_page(index, layout,
                    skgraph_lock(index, index->meta.free_slots[layout->number],
                                 BUFFER_LOCK_EXCLUSIVE, SKGRAPH_SIGNATURE_PAGE, layout->number));
    }
}

static void list_more_slots(skgraph_index *index, const skgraph_layout *layout) {
    BlockNumber last_open = index->meta.last_open_group[layout->number];
    BlockNumber group = skgraph_reopen_slice_groups(index, layout);

    if (group == SKGRAPH_NO_SLICE_GROUP)
        list_new_page(index, layout);
    while (group > last_open)
        group = skgraph_list_slice_group(index, layout, group);
}

/* Each process of a build fills pages of its own, so that a cluster's slots lie together. */
static Buffer lock_own_slot(skgraph_index *index, const skgraph_layout *layout, uint16 *slot) {
    Buffer buffer;

    for (;; index->own_slots = list_new_page(index, layout)) {
        if (index->own_slots == InvalidBlockNumber)
            continue;
        if (find_free_slot(index, layout, index->own_slots, layout->built_slots, &buffer, slot))
            return buffer;
        UnlockReleaseBuffer(buffer);
    }
}

/* InvalidBuffer if the page is full, or there is none. */
static Buffer lock_slot_on(skgraph_index *index, const skgraph_layout *layout, BlockNumber block,
                           uint16 *slot) {
    Buffer buffer;

    if (block == InvalidBlockNumber)
        return InvalidBuffer;
    if (find_free_slot(index, layout, block, layout->slots, &buffer, slot))
        return buffer;
    UnlockReleaseBuffer(buffer);
    return InvalidBuffer;
}

/* InvalidBuffer if the list has no more pages, unless it is to get some. */
static Buffer lock_listed_slot(skgraph_index *index, const skgraph_layout *layout, bool lists_more,
                               uint16 *slot) {
    for (int unlisted = 0;; skgraph_read_meta(index)) {
        BlockNumber block = index->meta.free_slots[layout->number];
        Buffer buffer;

        if (block != InvalidBlockNumber) {
            if (find_free_slot(index, layout, block, layout->slots, &buffer, slot))
                return buffer;
            if (++unlisted <= MOST_UNLISTED) {
                unlist_page(index, layout, buffer);
                continue;
            }
            UnlockReleaseBuffer(buffer);
            unlisted = 0;
        }
        if (!lists_more)
            return InvalidBuffer;
        list_more_slots(index, layout);
    }
}

static Buffer lock_free_slot(skgraph_index *index, const skgraph_layout *layout, BlockNumber near,
                             uint16 *slot) {
    Buffer buffer;

    if (index->is_building && index->meta.clustering == SKGRAPH_BALANCED)
        return lock_own_slot(index, layout, slot);
    /* Scans of slice groups gain nothing from like rows lying together. */
    buffer = layout->is_sliced ? InvalidBuffer : lock_slot_on(index, layout, near, slot);
    return BufferIsValid(buffer) ? buffer : lock_listed_slot(index, layout, true, slot);
}

void *skgraph_store_signature(skgraph_index *index, rbir_change *change,
                              const skgraph_layout *layout, const uint8 *signature,
                              skgraph_row *row) {
    Buffer buffer = lock_free_slot(index, layout, row->block, &row->slot);
    void *page;

    row->block = BufferGetBlockNumber(buffer);
    if (layout->is_sliced)
        skgraph_mirror_slot(index, layout, buffer, row->slot, signature);
    page = rbir_change_page(change, buffer);
    fill_slot(page, layout, row, signature);
    return page;
}

void skgraph_store_beside(skgraph_index *index, rbir_change *change, const skgraph_layout *layout,
                          const uint8 *signature, BlockNumber newest, skgraph_row *row) {
    Buffer buffer = lock_slot_on(index, layout, row->block, &row->slot);
    void *page;

    if (!BufferIsValid(buffer))
        buffer = lock_slot_on(index, layout, newest, &row->slot);
    if (!BufferIsValid(buffer))
        buffer = lock_listed_slot(index, layout, false, &row->slot);
    if (BufferIsValid(buffer)) {
        page = rbir_change_page(change, buffer);
    } else {
        buffer = skgraph_new_page(index);
        page = rbir_change_page(change, buffer);
        format_signature_page(page, layout);
        row->slot = 0;
    }
    row->block = BufferGetBlockNumber(buffer);
    fill_slot(page, layout, row, signature);
}
