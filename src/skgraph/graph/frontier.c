/* Best-first search over the directory's pages. */
#include "skgraph/graph/frontier.h"

#include "miscadmin.h"

#include "emd/l1.h"
#include "skgraph/graph/queue.h"
#include "skgraph/storage/directory.h"

/* So few pages are all ranked at once. */
#define FEW_PAGES 96
/* The search starts from so many, and has arrived after so many clusters in a row are no nearer. */
#define FIRST_PAGES 8
#define PATIENCE 24
/* Later clusters mostly lead to pages that are known, so only one in so many is followed. */
#define ALL_FOLLOWED 64
#define FOLLOWED_PART 8
/* So many together, that their pages can be fetched side by side. */
#define FOLLOWED_TOGETHER 8
#define FIRST_ROOM 8192

struct skgraph_frontier {
    skgraph_index *index;
    const skgraph_layout *layout;
    const uint8 *sketch;
    const skgraph_selection *selection;
    uint32 clusters, pages;
    uint32 unread; /* the pages before this one have been ranked */
    uint32 ranked_pages, taken;
    bool *is_ranked;
    skgraph_queue *queue;
    int due_count;
    uint32 due[FOLLOWED_TOGETHER]; /* clusters whose edges are still to follow */
};

int64 skgraph_frontier_bytes(uint32 clusters) {
    return (int64)clusters * (int64)sizeof(skgraph_queued);
}

static bool claim_page(skgraph_frontier *frontier, uint32 page) {
    if (frontier->is_ranked[page])
        return false;
    frontier->is_ranked[page] = true;
    frontier->ranked_pages++;
    return true;
}

/* Meanwhile fetches the entries of the next, if they are known. */
static void rank_page(skgraph_frontier *frontier, uint32 page, const skgraph_entry *upcoming) {
    const skgraph_selection *selection = frontier->selection;
    const skgraph_layout *layout = frontier->layout;
    uint32 first = page * SKGRAPH_DIRECTORY_FANOUT;
    uint32 end = Min(first + SKGRAPH_DIRECTORY_FANOUT, frontier->clusters);
    const skgraph_entry *entry;
    Buffer buffer;

    CHECK_FOR_INTERRUPTS();
    buffer = skgraph_lock_entry(frontier->index, end - 1, BUFFER_LOCK_SHARE);
    entry = skgraph_entry_in(rbir_page(buffer), first);
    for (uint32 cluster = first; cluster < end; cluster++, entry++) {
        if (upcoming)
            skgraph_prefetch_ranked_part(upcoming++);
        if (entry->scheme == layout->number && skgraph_leads_to_rows(entry, frontier->clusters) &&
            (!selection || skgraph_is_selected(selection, cluster)))
            skgraph_enqueue(
                frontier->queue, cluster, entry->block,
                RBIR_KERNEL(rbir_l1)(frontier->sketch, entry->centroid, layout->sketch_bytes));
    }
    UnlockReleaseBuffer(buffer);
}

static const skgraph_entry *find_entries(const skgraph_frontier *frontier, uint32 page) {
    return skgraph_prefetch_entry(frontier->index, page * SKGRAPH_DIRECTORY_FANOUT);
}

/* The pages have been claimed. */
static void rank_pages(skgraph_frontier *frontier, const uint32 *pages, uint32 count) {
    const skgraph_entry *first = count > 0 ? find_entries(frontier, pages[0]) : NULL;

    for (uint32 i = 0; first && i < SKGRAPH_DIRECTORY_FANOUT; i++)
        skgraph_prefetch_ranked_part(&first[i]);
    for (uint32 i = 0; i < count; i++)
        rank_page(frontier, pages[i], i + 1 < count ? find_entries(frontier, pages[i + 1]) : NULL);
}

static void follow_due(skgraph_frontier *frontier) {
    uint32 pages[FOLLOWED_TOGETHER * SKGRAPH_EDGES], count = 0;
    skgraph_entry entry;

    while (frontier->due_count > 0) {
        skgraph_read_entry(frontier->index, frontier->layout, frontier->due[--frontier->due_count],
                           &entry);
        for (int i = 0; i < SKGRAPH_EDGES; i++) {
            pages[count] = entry.edges[i] / SKGRAPH_DIRECTORY_FANOUT;
            count += entry.edges[i] < frontier->clusters && claim_page(frontier, pages[count]);
        }
    }
    rank_pages(frontier, pages, count);
}

/* Once so many clusters are due. */
static void follow(skgraph_frontier *frontier, uint32 item, int together) {
    skgraph_queued *from = &frontier->queue->items[item];
    const skgraph_entry *entry;

    if (from->is_followed || frontier->ranked_pages == frontier->pages)
        return;
    from->is_followed = true;
    frontier->due[frontier->due_count++] = from->cluster;
    if (frontier->due_count == together) {
        follow_due(frontier);
    } else if ((entry = skgraph_prefetch_entry(frontier->index, from->cluster))) {
        __builtin_prefetch(&entry->edges[0]);
        __builtin_prefetch(&entry->edges[SKGRAPH_EDGES - 1]);
    }
}

/* Ranks so many pages, evenly spread. */
static void rank_spread(skgraph_frontier *frontier, uint32 wanted) {
    uint32 *pages = palloc(wanted * sizeof(uint32)), count = 0;

    for (uint32 i = 0; i < wanted; i++) {
        pages[count] = (uint64)i * frontier->pages / wanted;
        count += claim_page(frontier, pages[count]);
    }
    rank_pages(frontier, pages, count);
    pfree(pages);
}

static void rank_selected(skgraph_frontier *frontier) {
    const skgraph_selection *selection = frontier->selection;
    uint32 *pages = palloc((frontier->pages + 1) * sizeof(uint32)), count = 0;

    for (uint32 cluster = 0;
         (cluster = skgraph_next_selected(selection, cluster)) < frontier->clusters; cluster++) {
        pages[count] = cluster / SKGRAPH_DIRECTORY_FANOUT;
        count += claim_page(frontier, pages[count]);
    }
    rank_pages(frontier, pages, count);
    frontier->ranked_pages = frontier->pages;
    pfree(pages);
}

/* Takes the nearest item, or gives 0 if no cluster is left. */
static uint32 take_nearest(skgraph_frontier *frontier) {
    for (; frontier->queue->count == 0 && frontier->ranked_pages < frontier->pages;
         frontier->unread++)
        if (claim_page(frontier, frontier->unread))
            rank_pages(frontier, &frontier->unread, 1);
    return frontier->queue->count > 0 ? skgraph_dequeue(frontier->queue) : 0;
}

/* The clusters on the way are listed through their links, and then put back. */
static void descend(skgraph_frontier *frontier) {
    skgraph_queue *queue = frontier->queue;
    uint32 passed = 0, item;
    int least = PG_INT32_MAX;

    rank_spread(frontier, FIRST_PAGES);
    for (int waited = 0; waited < PATIENCE && (item = take_nearest(frontier)); waited++) {
        waited = queue->items[item].l1 < least ? 0 : waited;
        least = Min(least, queue->items[item].l1);
        queue->items[item].next = passed;
        passed = item;
        follow(frontier, item, 1);
    }
    while ((item = passed)) {
        passed = queue->items[item].next;
        skgraph_put_back(queue, item);
    }
}

skgraph_frontier *skgraph_begin_frontier(skgraph_index *index, const skgraph_layout *layout,
                                         const uint8 *sketch, uint32 clusters,
                                         const skgraph_selection *selection) {
    uint32 pages = (clusters + SKGRAPH_DIRECTORY_FANOUT - 1) / SKGRAPH_DIRECTORY_FANOUT;
    skgraph_frontier *frontier = palloc(sizeof(skgraph_frontier));

    *frontier = (skgraph_frontier){
        index,
        layout,
        sketch,
        selection,
        clusters,
        pages,
        .is_ranked = palloc0(pages),
        .queue = skgraph_make_queue(Min(selection ? selection->count : clusters, FIRST_ROOM))};
    if (selection)
        rank_selected(frontier);
    /* Edges join only clusters that agree in the discrete columns. */
    else if (pages <= FEW_PAGES || index->columns.discrete != 0)
        rank_spread(frontier, pages);
    else
        descend(frontier);
    return frontier;
}

bool skgraph_next_cluster(skgraph_frontier *frontier, uint32 *cluster, BlockNumber *block,
                          uint16 *l1) {
    uint32 item = take_nearest(frontier);

    if (item == 0)
        return false;
    *cluster = frontier->queue->items[item].cluster;
    *block = frontier->queue->items[item].block;
    *l1 = frontier->queue->items[item].l1;
    if (++frontier->taken <= ALL_FOLLOWED || frontier->taken % FOLLOWED_PART == 0)
        follow(frontier, item, FOLLOWED_TOGETHER);
    return true;
}

void skgraph_end_frontier(skgraph_frontier *frontier) {
    pfree(frontier->is_ranked);
    skgraph_free_queue(frontier->queue);
    pfree(frontier);
}
