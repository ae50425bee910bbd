/* Finding, adding and writing slice groups. */
#include "skgraph/storage/slice_groups.h"

/* Finding the oldest closed groups passes all closed ones, so this part of them opens together. */
#define REOPENED_PART 8
#define MOST_REOPENED 64

#define NOT_MIRRORED "a slice group and a signature page disagree"

Buffer skgraph_lock_slice_page(skgraph_index *index, const skgraph_layout *layout,
                               BlockNumber group, int number, int mode) {
    Buffer buffer = skgraph_lock(index, group + number, mode, SKGRAPH_SLICE_PAGE, layout->number);
    const skgraph_slice_header *page = rbir_page(buffer);

    /* The file only grows, so links that lead forward would be a cycle. */
    if (page->group != group || page->previous >= group)
        skgraph_report_damage(index, group + number,
                              "the page is out of place among the slice groups");
    return buffer;
}

skgraph_slice_header skgraph_read_slice_header(skgraph_index *index, const skgraph_layout *layout,
                                               BlockNumber group) {
    Buffer buffer = skgraph_lock_slice_page(index, layout, group, 0, BUFFER_LOCK_SHARE);
    skgraph_slice_header header = *(const skgraph_slice_header *)rbir_page(buffer);

    UnlockReleaseBuffer(buffer);
    return header;
}

BlockNumber skgraph_reopen_slice_groups(skgraph_index *index, const skgraph_layout *layout) {
    int scheme = layout->number;
    BlockNumber last_open = index->meta.last_open_group[scheme];
    BlockNumber group = index->meta.last_slice_group[scheme], passed[MOST_REOPENED];
    uint32 closed = 0;
    rbir_change change;
    skgraph_meta_page *meta;

    if (last_open == InvalidBlockNumber)
        return SKGRAPH_NO_SLICE_GROUP;
    do {
        passed[closed++ % MOST_REOPENED] = group;
        group = skgraph_read_slice_header(index, layout, group).previous;
    } while (group > last_open);
    group = passed[(closed - Min(closed / REOPENED_PART + 1, MOST_REOPENED)) % MOST_REOPENED];

    change = skgraph_begin_change(index);
    meta = rbir_change_page(&change, skgraph_lock_meta(index, BUFFER_LOCK_EXCLUSIVE));
    if (meta->last_open_group[scheme] == last_open) {
        meta->last_open_group[scheme] =
            group == meta->last_slice_group[scheme] ? InvalidBlockNumber : group;
        meta->last_used_group[scheme] =
            Max(meta->last_used_group[scheme], meta->last_open_group[scheme]);
    }
    rbir_finish_change(&change);
    return group;
}

Buffer skgraph_lock_mirrored(skgraph_index *index, const skgraph_layout *layout,
                             const skgraph_slice_header *first, int place) {
    BlockNumber block = first->mirrored[place];
    Buffer buffer =
        skgraph_lock(index, block, BUFFER_LOCK_SHARE, SKGRAPH_SIGNATURE_PAGE, layout->number);
    const skgraph_signature_page *page = rbir_page(buffer);

    if (page->group != first->group || page->place != place)
        skgraph_report_damage(index, block, NOT_MIRRORED);
    return buffer;
}

/* Adds a slice group after this one, unless another backend has. */
static void add_slice_group(skgraph_index *index, const skgraph_layout *layout,
                            BlockNumber previous) {
    Buffer buffer = skgraph_lock_meta(index, BUFFER_LOCK_EXCLUSIVE);
    rbir_change change;
    PGAlignedBlock blank;
    skgraph_slice_header *page = (skgraph_slice_header *)blank.data;
    BlockNumber group;

    if (index->meta.last_slice_group[layout->number] != previous) {
        UnlockReleaseBuffer(buffer);
        return;
    }
    skgraph_format_page(page, SKGRAPH_SLICE_PAGE, layout->number, BLCKSZ);
    page->previous = previous;
    page->group = group = skgraph_begin_extent(index);
    skgraph_add_to_extent(index, page, layout->slice_pages);
    skgraph_finish_extent(index);

    change = skgraph_begin_change(index);
    ((skgraph_meta_page *)rbir_change_page(&change, buffer))->last_slice_group[layout->number] =
        group;
    rbir_finish_change(&change);
}

Buffer skgraph_lock_open_slice_group(skgraph_index *index, const skgraph_layout *layout) {
    for (;;) {
        BlockNumber group;

        skgraph_read_meta(index);
        group = index->meta.last_slice_group[layout->number];
        if (group != SKGRAPH_NO_SLICE_GROUP) {
            Buffer buffer = skgraph_lock_slice_page(index, layout, group, 0, BUFFER_LOCK_EXCLUSIVE);

            if (((const skgraph_header *)rbir_page(buffer))->count < SKGRAPH_MIRRORED_PAGES)
                return buffer;
            UnlockReleaseBuffer(buffer);
        }
        add_slice_group(index, layout, group);
    }
}

void skgraph_mirror_slot(skgraph_index *index, const skgraph_layout *layout, Buffer buffer,
                         int slot, const uint8 *signature) {
    const skgraph_signature_page *slots = rbir_page(buffer);
    BlockNumber block = BufferGetBlockNumber(buffer);
    rbir_change change = skgraph_begin_change(index);

    for (int number = 0; number < layout->slice_pages; number++) {
        skgraph_slice_page *page =
            rbir_change_page(&change, skgraph_lock_slice_page(index, layout, slots->group, number,
                                                              BUFFER_LOCK_EXCLUSIVE));

        if (number == 0 && (slots->place >= page->start.header.count ||
                            page->start.mirrored[slots->place] != block))
            skgraph_report_damage(index, block, NOT_MIRRORED);
        rbir_put_in_slices(&page->slices, number, slots->place * layout->slots + slot, signature);
    }
    rbir_finish_change(&change);
}
