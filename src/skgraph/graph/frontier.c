/* Best-first search over the directory's pages. */
#include "skgraph/graph/frontier.h"

#include "miscadmin.h"

#include "emd/l1.h"
#include "index/heap.h"
#include "skgraph/storage/directory.h"

/* So few pages are all ranked at once. */
#define FEW_PAGES 96
/* The search starts from so many, and has arrived after so many clusters in a row are no nearer. */
#define FIRST_PAGES 8
#define PATIENCE 24
/* Later clusters mostly lead to pages that are known, so only one in so many is followed. */
#define ALL_FOLLOWED 64
#define FOLLOWED_PART 8

/* The heaps hold (-L1 distance, id and block). */
struct skgraph_frontier {
    skgraph_index *index;
    const skgraph_layout *layout;
    const uint8 *sketch;
    const skgraph_selection *selection;
    uint32 clusters, pages;
    uint32 unread; /* the pages before this one have been ranked */
    uint32 ranked_pages, expanded;
    bool *is_ranked;
    rbir_heap unexpanded, ready;
};

int64 skgraph_frontier_bytes(uint32 clusters) {
    return (int64)clusters * (int64)sizeof(rbir_pair);
}

static void rank_page(skgraph_frontier *frontier, uint32 page) {
    const skgraph_selection *selection = frontier->selection;
    const skgraph_layout *layout = frontier->layout;
    uint32 first = page * SKGRAPH_DIRECTORY_FANOUT;
    uint32 end = Min(first + SKGRAPH_DIRECTORY_FANOUT, frontier->clusters);
    const skgraph_entry *entries;
    Buffer buffer;

    if (frontier->is_ranked[page])
        return;
    frontier->is_ranked[page] = true;
    frontier->ranked_pages++;
    CHECK_FOR_INTERRUPTS();
    buffer = skgraph_lock_entry(frontier->index, end - 1, BUFFER_LOCK_SHARE);
    entries = skgraph_entry_in(rbir_page(buffer), first);
    for (uint32 i = 0; i < end - first; i++) {
        __builtin_prefetch(entries[i].centroid);
        __builtin_prefetch(&entries[i].scheme);
    }
    for (uint32 cluster = first; cluster < end; cluster++) {
        const skgraph_entry *entry = &entries[cluster - first];

        if (entry->scheme == layout->number && skgraph_leads_to_rows(entry, frontier->clusters) &&
            (!selection || skgraph_is_selected(selection, cluster)))
            rbir_push(&frontier->unexpanded,
                      (rbir_pair){-RBIR_KERNEL(rbir_l1)(frontier->sketch, entry->centroid,
                                                        layout->sketch_bytes),
                                  (int64)((uint64)cluster << 32 | entry->block)});
    }
    UnlockReleaseBuffer(buffer);
}

/* Takes the nearest cluster whose edges have not been followed. False if none is left. */
static bool expand(skgraph_frontier *frontier) {
    skgraph_entry entry;
    rbir_pair nearest;

    while (frontier->unexpanded.count == 0 && frontier->ranked_pages < frontier->pages)
        rank_page(frontier, frontier->unread++);
    if (frontier->unexpanded.count == 0)
        return false;
    nearest = rbir_pop(&frontier->unexpanded);
    rbir_push(&frontier->ready, nearest);
    if (frontier->ranked_pages == frontier->pages ||
        (++frontier->expanded > ALL_FOLLOWED && frontier->expanded % FOLLOWED_PART != 0))
        return true;

    skgraph_read_entry(frontier->index, frontier->layout, (uint64)nearest.value >> 32, &entry);
    for (int i = 0; i < SKGRAPH_EDGES; i++)
        if (entry.edges[i] < frontier->clusters &&
            !frontier->is_ranked[entry.edges[i] / SKGRAPH_DIRECTORY_FANOUT])
            skgraph_prefetch_entry(frontier->index, entry.edges[i]);
    for (int i = 0; i < SKGRAPH_EDGES; i++)
        if (entry.edges[i] < frontier->clusters)
            rank_page(frontier, entry.edges[i] / SKGRAPH_DIRECTORY_FANOUT);
    return true;
}

static void descend(skgraph_frontier *frontier) {
    for (uint32 i = 0; i < FIRST_PAGES; i++)
        rank_page(frontier, (uint64)i * frontier->pages / FIRST_PAGES);
    for (int waited = 0; waited < PATIENCE && expand(frontier); waited++)
        if (frontier->unexpanded.count > 0 &&
            frontier->unexpanded.pairs[0].key > frontier->ready.pairs[0].key)
            waited = 0;
}

skgraph_frontier *skgraph_begin_frontier(skgraph_index *index, const skgraph_layout *layout,
                                         const uint8 *sketch, uint32 clusters,
                                         const skgraph_selection *selection) {
    uint32 pages = (clusters + SKGRAPH_DIRECTORY_FANOUT - 1) / SKGRAPH_DIRECTORY_FANOUT;
    skgraph_frontier *frontier = palloc(sizeof(skgraph_frontier));

    *frontier = (skgraph_frontier){index,
                                   layout,
                                   sketch,
                                   selection,
                                   clusters,
                                   pages,
                                   .is_ranked = palloc0(pages),
                                   .unexpanded = rbir_make_heap(2048),
                                   .ready = rbir_make_heap(64)};
    if (selection) {
        for (uint32 cluster = 0; (cluster = skgraph_next_selected(selection, cluster)) < clusters;
             cluster++)
            rank_page(frontier, cluster / SKGRAPH_DIRECTORY_FANOUT);
        frontier->ranked_pages = pages;
    } else if (pages <= FEW_PAGES || index->columns.discrete != 0) {
        /* Edges join only clusters that agree in the discrete columns. */
        for (uint32 page = 0; page < pages; page++)
            rank_page(frontier, page);
    } else {
        descend(frontier);
    }
    return frontier;
}

bool skgraph_next_cluster(skgraph_frontier *frontier, uint32 *cluster, BlockNumber *block) {
    uint64 found;

    while (expand(frontier) && frontier->unexpanded.count > 0 &&
           frontier->unexpanded.pairs[0].key > frontier->ready.pairs[0].key)
        continue;
    if (frontier->ready.count == 0)
        return false;
    found = (uint64)rbir_pop(&frontier->ready).value;
    *cluster = found >> 32;
    *block = (BlockNumber)found;
    return true;
}

void skgraph_end_frontier(skgraph_frontier *frontier) {
    pfree(frontier->is_ranked);
    pfree(frontier->unexpanded.pairs);
    pfree(frontier->ready.pairs);
    pfree(frontier);
}
