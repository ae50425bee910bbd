/* One cluster: its sketch page, and its center, radius and bounds. */
#include "skgraph/storage/cluster.h"

#include <math.h>

#include "storage/lmgr.h"

#include "emd/l1.h"
#include "skgraph/storage/directory.h"
#include "skgraph/storage/ranges.h"
#include "skgraph/storage/slots.h"

#define PREFETCH_AHEAD 16

Buffer skgraph_lock_sketches(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                             BlockNumber block, int mode) {
    Buffer buffer = skgraph_lock(index, block, mode, SKGRAPH_SKETCH_PAGE, layout->number);

    if (((const skgraph_sketch_page *)rbir_page(buffer))->cluster != cluster)
        skgraph_report_damage(index, block, "the page belongs to another cluster");
    return buffer;
}

void skgraph_format_sketch_page(void *page, const skgraph_layout *layout, uint32 cluster) {
    skgraph_sketch_page *sketches = page;

    skgraph_format_page(page, SKGRAPH_SKETCH_PAGE, layout->number, BLCKSZ);
    sketches->cluster = cluster;
    sketches->right = SKGRAPH_NO_CLUSTER;
    sketches->next = InvalidBlockNumber;
    sketches->filling = InvalidBlockNumber;
}

void skgraph_set_row(void *page, const skgraph_layout *layout, int row, skgraph_row to) {
    skgraph_short_row *stored = skgraph_row_in(page, layout, row);

    if (!layout->has_short_rows) {
        *(skgraph_row *)skgraph_row_in(page, layout, row) = to;
        return;
    }
    if (!OffsetNumberIsValid(to.tid.ip_posid))
        elog(ERROR, "table row offset %u is out of range", to.tid.ip_posid);
    BlockIdSet(&stored->block, to.block);
    stored->heap_block = to.tid.ip_blkid;
    stored->offset_and_slot = (to.tid.ip_posid - 1) << SKGRAPH_SLOT_BITS | to.slot;
}

static void store_head(const skgraph_layout *layout, const uint8 *head, int bytes, uint8 *stored) {
    if (layout->is_packed)
        rbir_pack(head, bytes / 2, layout->light, stored);
    else
        memcpy(stored, head, bytes);
}

void skgraph_put_row(void *page, const skgraph_layout *layout, const skgraph_member *member) {
    int row = (int)((skgraph_header *)page)->count++;

    store_head(layout, member->sketch, layout->head_bytes, skgraph_head_in(page, layout, row));
    memcpy(skgraph_tail_in(page, layout, row), member->sketch + layout->head_bytes,
           layout->tail_bytes);
    skgraph_set_row(page, layout, row, member->row);
    for (int column = 0; column < layout->filters; column++)
        skgraph_codes_in(page, layout, column)[row] = member->codes[column];
}

void skgraph_copy_row(const skgraph_layout *layout, void *page, int row, void *source,
                      int source_row) {
    memmove(skgraph_head_in(page, layout, row), skgraph_head_in(source, layout, source_row),
            layout->stored_head_bytes);
    memmove(skgraph_tail_in(page, layout, row), skgraph_tail_in(source, layout, source_row),
            layout->tail_bytes);
    memmove(skgraph_row_in(page, layout, row), skgraph_row_in(source, layout, source_row),
            layout->row_bytes);
    for (int column = 0; column < layout->filters; column++)
        skgraph_codes_in(page, layout, column)[row] =
            skgraph_codes_in(source, layout, column)[source_row];
}

void skgraph_get_codes(void *page, const skgraph_layout *layout, int row, uint64 *codes) {
    for (int column = 0; column < layout->filters; column++)
        codes[column] = skgraph_codes_in(page, layout, column)[row];
}

void skgraph_get_sketch(void *page, const skgraph_layout *layout, int row, uint8 *sketch) {
    if (layout->is_packed)
        rbir_unpack(skgraph_head_in(page, layout, row), layout->stored_head_bytes, layout->light,
                    sketch);
    else
        memcpy(sketch, skgraph_head_in(page, layout, row), layout->head_bytes);
    memcpy(sketch + layout->head_bytes, skgraph_tail_in(page, layout, row), layout->tail_bytes);
}

void skgraph_get_ball(const skgraph_index *index, const skgraph_layout *layout, Buffer buffer,
                      skgraph_ball *ball) {
    skgraph_sketch_page *page = rbir_page(buffer);

    ball->multiple = page->multiple;
    memcpy(ball->center, skgraph_center_in(page, layout), layout->signature_bytes);
    if (layout->scheme)
        skgraph_check_signature(index, layout, BufferGetBlockNumber(buffer), ball->center);
}

void skgraph_read_ball(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                       skgraph_ball *ball) {
    skgraph_entry entry;
    Buffer buffer;

    skgraph_read_entry(index, layout, cluster, &entry);
    buffer = skgraph_lock_sketches(index, layout, cluster, entry.block, BUFFER_LOCK_SHARE);
    skgraph_get_ball(index, layout, buffer, ball);
    UnlockReleaseBuffer(buffer);
}

void skgraph_find_ranges(void *page, const skgraph_layout *layout, skgraph_range *ranges) {
    for (int column = 0; column < layout->filters; column++) {
        const uint64 *codes = skgraph_codes_in(page, layout, column);

        ranges[column] = SKGRAPH_EMPTY_RANGE;
        for (uint32 row = 0; row < ((const skgraph_header *)page)->count; row++)
            skgraph_widen_range(&ranges[column], (skgraph_range){codes[row], codes[row]});
    }
}

void skgraph_fit_ranges(skgraph_index *index, const skgraph_layout *layout, uint32 cluster) {
    skgraph_range ranges[SKGRAPH_MAX_FILTERS];
    skgraph_entry entry;
    Buffer buffer;
    bool is_whole;

    if (layout->filters == 0)
        return;
    skgraph_read_entry(index, layout, cluster, &entry);
    LockPage(index->relation, entry.block, ExclusiveLock);
    buffer = skgraph_lock_sketches(index, layout, cluster, entry.block, BUFFER_LOCK_SHARE);
    skgraph_find_ranges(rbir_page(buffer), layout, ranges);
    is_whole = ((const skgraph_sketch_page *)rbir_page(buffer))->next == InvalidBlockNumber;
    UnlockReleaseBuffer(buffer);
    if (is_whole)
        skgraph_set_ranges(index, layout, cluster, ranges);
    UnlockPage(index->relation, entry.block, ExclusiveLock);
}

static void divide_sums(const uint32 *sums, int count, int bytes, uint8 *centroid) {
    for (int b = 0; b < bytes; b++)
        centroid[b] = (sums[b] + count / 2) / count;
}

void skgraph_find_centroid(const skgraph_member *members, int count, int bytes, uint8 *centroid) {
    uint32 sums[RBIR_MAX_SKETCH_BYTES] = {0};

    for (int i = 0; i < count; i++) {
        if (i + PREFETCH_AHEAD < count) {
            __builtin_prefetch(members[i + PREFETCH_AHEAD].sketch);
            __builtin_prefetch(members[i + PREFETCH_AHEAD].sketch + bytes - 1);
        }
        RBIR_KERNEL(rbir_add_up)(sums, members[i].sketch, bytes);
    }
    divide_sums(sums, count, bytes, centroid);
}

double skgraph_multiple_for(double distance, double theta) {
    double multiple = Max(1, ceil(distance / theta));

    /* The division may have rounded down to a whole number. */
    return multiple * theta < distance ? multiple + 1 : multiple;
}

/* For heads that lie so many bytes apart. */
static void widen_to_heads(skgraph_entry *entry, const skgraph_layout *layout, const uint8 *heads,
                           int count, size_t stride) {
    skgraph_bounds *bounds = &entry->bounds;
    uint8 low[2 * SKGRAPH_BOX_BYTES], high[2 * SKGRAPH_BOX_BYTES];
    bool is_empty = bounds->reach < 0;

    memmove(low, is_empty ? heads : skgraph_corner_of(layout, bounds->low, low), layout->box_bytes);
    memmove(high, is_empty ? heads : skgraph_corner_of(layout, bounds->high, high),
            layout->box_bytes);
    for (int row = 0; row < count; row++, heads += stride) {
        int l1 = RBIR_KERNEL(rbir_l1)(heads, entry->centroid, layout->head_bytes);

        RBIR_KERNEL(rbir_widen_box)(low, high, heads, layout->box_bytes);
        bounds->reach = Max(bounds->reach, l1);
    }
    store_head(layout, low, layout->box_bytes, bounds->low);
    store_head(layout, high, layout->box_bytes, bounds->high);
}

bool skgraph_widen_bounds(skgraph_entry *entry, const skgraph_layout *layout, const uint8 *head) {
    skgraph_bounds before = entry->bounds;

    widen_to_heads(entry, layout, head, 1, 0);
    return memcmp(&before, &entry->bounds, sizeof(before)) != 0;
}

void skgraph_fit_entry(skgraph_entry *entry, const skgraph_layout *layout, void *page) {
    int count = (int)((skgraph_header *)page)->count;
    uint32 sums[RBIR_MAX_SKETCH_BYTES] = {0};
    uint8 sketches[RBIR_MAX_SKETCH_RUN][RBIR_MAX_SKETCH_BYTES];

    for (int row = 0; row < count; row++) {
        skgraph_get_sketch(page, layout, row, sketches[row]);
        RBIR_KERNEL(rbir_add_up)(sums, sketches[row], layout->sketch_bytes);
    }
    entry->bounds = (skgraph_bounds){.reach = -1};
    if (count > 0) {
        divide_sums(sums, count, layout->sketch_bytes, entry->centroid);
        widen_to_heads(entry, layout, sketches[0], count, sizeof(sketches[0]));
    }
    if (count >= layout->built_rows)
        entry->is_thinned = false;
}

void skgraph_draft_empty_cluster(const skgraph_layout *layout, const skgraph_member *center,
                                 double multiple, skgraph_draft *draft) {
    skgraph_sketch_page *page = (skgraph_sketch_page *)draft->page.data;

    skgraph_format_sketch_page(page, layout, SKGRAPH_NO_CLUSTER);
    page->multiple = multiple;
    memcpy(skgraph_center_in(page, layout), center->signature, layout->signature_bytes);
    draft->entry = (skgraph_entry){.bounds.reach = -1};
    memcpy(draft->entry.centroid, center->sketch, layout->sketch_bytes);
}

/* The page lock keeps VACUUM from the member's slot. */
static const uint8 *signature_of(skgraph_index *index, const skgraph_layout *layout,
                                 const skgraph_member *member, uint8 *copy) {
    if (!member->signature && !skgraph_read_signature(index, layout, &member->row, copy))
        skgraph_report_damage(index, member->row.block, "a row has lost its signature");
    return member->signature ? member->signature : copy;
}

void skgraph_draft_cluster(skgraph_index *index, const skgraph_layout *layout,
                           const skgraph_member *members, int count, skgraph_draft *draft) {
    uint8 centroid[RBIR_MAX_SKETCH_BYTES];
    uint8 copies[2][RBIR_MAX_SIGNATURE_BYTES];
    skgraph_member center = members[0];
    int least_l1 = PG_INT32_MAX;
    double radius = 0;

    skgraph_find_centroid(members, count, layout->sketch_bytes, centroid);
    for (int i = 0; i < count; i++) {
        int l1 = RBIR_KERNEL(rbir_l1)(members[i].sketch, centroid, layout->sketch_bytes);

        if (l1 < least_l1) {
            least_l1 = l1;
            center = members[i];
        }
    }
    center.signature =
        layout->scheme ? signature_of(index, layout, &center, copies[0]) : center.sketch;
    for (int i = 0; i < count && layout->scheme && skgraph_keeps_radii(index); i++)
        radius = fmax(
            radius, layout->scheme->distance(center.signature,
                                             signature_of(index, layout, &members[i], copies[1])));

    skgraph_draft_empty_cluster(layout, &center,
                                skgraph_multiple_for(radius, skgraph_theta(index, layout)), draft);
    for (int i = 0; i < count; i++)
        skgraph_put_row(draft->page.data, layout, &members[i]);
    skgraph_fit_entry(&draft->entry, layout, draft->page.data);
}

void skgraph_apply_draft(const skgraph_draft *draft, uint32 cluster, uint32 right, void *page,
                         skgraph_entry *entry) {
    skgraph_sketch_page *sketches = page;
    /* An old page keeps its LSN, by which the server decides on a full-page image. */
    size_t kept = PageIsNew(page) ? 0 : SizeOfPageHeaderData;

    memcpy((char *)page + kept, draft->page.data + kept, BLCKSZ - kept);
    sketches->cluster = cluster;
    sketches->right = entry->right = right;
    entry->bounds = draft->entry.bounds;
    entry->is_thinned = false;
    memcpy(entry->centroid, draft->entry.centroid, sizeof(entry->centroid));
}

uint32 skgraph_add_cluster(skgraph_index *index, const skgraph_layout *layout,
                           const skgraph_draft *draft, bool only_first) {
    uint32 cluster;
    Buffer directory = skgraph_lock_directory_end(index, &cluster, SKGRAPH_NO_CLUSTER, NULL);
    Buffer sketches;
    rbir_change change;
    skgraph_entry *entry;
    void *page;
    bool is_first;

    /* Every new cluster needs the lock just taken, so the answer holds. */
    skgraph_read_meta(index);
    is_first = index->meta.first_cluster[layout->number] == SKGRAPH_NO_CLUSTER;
    if (only_first && !is_first) {
        UnlockReleaseBuffer(directory);
        return index->meta.first_cluster[layout->number];
    }

    sketches = skgraph_new_page(index);
    change = skgraph_begin_change(index);
    page = rbir_change_page(&change, sketches);
    entry = skgraph_append_entry(rbir_change_page(&change, directory), layout,
                                 BufferGetBlockNumber(sketches));
    skgraph_apply_draft(draft, cluster, SKGRAPH_NO_CLUSTER, page, entry);
    if (is_first) {
        skgraph_meta_page *meta =
            rbir_change_page(&change, skgraph_lock_meta(index, BUFFER_LOCK_EXCLUSIVE));

        meta->first_cluster[layout->number] = index->meta.first_cluster[layout->number] = cluster;
    }
    rbir_finish_change(&change);
    skgraph_fit_ranges(index, layout, cluster);
    return cluster;
}

void skgraph_forget_filling(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                            BlockNumber block) {
    Buffer buffer = skgraph_lock_sketches(index, layout, cluster, block, BUFFER_LOCK_EXCLUSIVE);
    rbir_change change;

    if (((const skgraph_sketch_page *)rbir_page(buffer))->filling == InvalidBlockNumber) {
        UnlockReleaseBuffer(buffer);
        return;
    }
    change = skgraph_begin_change(index);
    ((skgraph_sketch_page *)rbir_change_page(&change, buffer))->filling = InvalidBlockNumber;
    rbir_finish_change(&change);
}
