/*
 * Reusing empty clusters, so that an index whose content moves on does not grow.
 *
 * An insert cannot move rows to an old cluster, since a walk may have passed it. But an empty one
 * can move to where new rows arrive: it keeps its id and its `right`, which is all that a walk
 * needs of it.
 */
#include "skgraph/write/recycle.h"

#include "common/hashfn.h"
#include "storage/lmgr.h"

#include "skgraph/storage/directory.h"
#include "skgraph/storage/ranges.h"

/* A sample of the directory finds empty clusters once they are many enough to matter. */
#define SAMPLED_PAGES 4

static bool find_empty(skgraph_index *index, const skgraph_layout *layout, uint32 seed,
                       uint32 *cluster, BlockNumber *block) {
    uint32 clusters = skgraph_count_clusters(index);
    uint32 pages = (clusters + SKGRAPH_DIRECTORY_FANOUT - 1) / SKGRAPH_DIRECTORY_FANOUT;
    bool is_found = false;

    for (uint32 i = 0; i < Min(pages, SAMPLED_PAGES) && !is_found; i++) {
        uint32 first =
            (seed % pages + i * Max(1, pages / SAMPLED_PAGES)) % pages * SKGRAPH_DIRECTORY_FANOUT;
        uint32 end = Min(first + SKGRAPH_DIRECTORY_FANOUT, clusters);
        Buffer buffer = skgraph_lock_entry(index, end - 1, BUFFER_LOCK_SHARE);

        for (uint32 id = first; id < end && !is_found; id++) {
            const skgraph_entry *entry = skgraph_entry_in(rbir_page(buffer), id);

            is_found = entry->scheme == (uint32)layout->number && entry->bounds.reach < 0;
            *cluster = id;
            *block = entry->block;
        }
        UnlockReleaseBuffer(buffer);
    }
    return is_found;
}

/* False if the cluster has got a row meanwhile. */
static bool move_empty(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                       BlockNumber block, const skgraph_draft *draft) {
    Buffer buffer = skgraph_lock_sketches(index, layout, cluster, block, BUFFER_LOCK_EXCLUSIVE);
    skgraph_sketch_page *page = rbir_page(buffer);
    rbir_change change;

    if (page->header.count > 0 || page->next != InvalidBlockNumber) {
        UnlockReleaseBuffer(buffer);
        return false;
    }
    change = skgraph_begin_change(index);
    page = rbir_change_page(&change, buffer);
    skgraph_apply_draft(draft, cluster, page->right, page,
                        skgraph_change_entry(index, &change, cluster));
    rbir_finish_change(&change);
    return true;
}

bool skgraph_recycle_cluster(skgraph_index *index, const skgraph_layout *layout, uint32 full,
                             const skgraph_member *member, uint32 *recycled) {
    uint32 seed = hash_bytes((const unsigned char *)&member->row.tid, sizeof(ItemPointerData));
    skgraph_entry beside;
    skgraph_range ranges[SKGRAPH_MAX_FILTERS];
    skgraph_draft draft;
    BlockNumber block = InvalidBlockNumber;
    bool is_moved;

    if (!find_empty(index, layout, seed, recycled, &block))
        return false;

    /* One row alone would make a centroid that few later rows are near. */
    skgraph_read_entry(index, layout, full, &beside);
    skgraph_draft_empty_cluster(layout, member, 1, &draft);
    for (int i = 0; i < layout->sketch_bytes; i++)
        draft.entry.centroid[i] = (3 * beside.centroid[i] + member->sketch[i] + 2) / 4;

    LockPage(index->relation, block, ExclusiveLock);
    is_moved = move_empty(index, layout, *recycled, block, &draft);
    if (is_moved && layout->filters > 0) {
        skgraph_read_ranges(index, full, ranges);
        skgraph_set_ranges(index, layout, *recycled, ranges);
    }
    UnlockPage(index->relation, block, ExclusiveLock);
    return is_moved;
}
