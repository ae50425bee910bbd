/* The edges between clusters: following them, and choosing them. */
#include "skgraph/graph/edges.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "emd/l1.h"
#include "skgraph/storage/directory.h"

/* Near clusters among which a new one chooses. It leaves room for edges that others add later. */
#define LINK_CANDIDATES 32
#define OWN_EDGES 12
/* A search among selected clusters starts from about so many of them. */
#define SELECTED_STARTS 32

typedef struct seen_cluster {
    uint32 cluster;
    char status;
} seen_cluster;

#define SH_PREFIX seen
#define SH_ELEMENT_TYPE seen_cluster
#define SH_KEY_TYPE uint32
#define SH_KEY cluster
#define SH_HASH_KEY(table, key) murmurhash32(key)
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

typedef struct beam {
    skgraph_index *index;
    const skgraph_layout *layout;
    const uint8 *sketch;
    const skgraph_selection *selection;
    seen_hash *seen;
    skgraph_neighbor *nearest;
    int count, room;
    int unexpanded; /* all before this position are expanded */
} beam;

/* After all that are as near. */
static int place_for(const beam *search, int32 l1) {
    int place = 0;

    for (int step = (int)pg_prevpower2_32(search->count | 1); step > 0; step /= 2)
        if (place + step <= search->count && search->nearest[place + step - 1].l1 <= l1)
            place += step;
    return place;
}

static void consider(beam *search, uint32 cluster) {
    const skgraph_entry *entry;
    skgraph_neighbor found;
    Buffer buffer;
    int at;

    buffer = skgraph_lock_entry(search->index, cluster, BUFFER_LOCK_SHARE);
    entry = skgraph_entry_in(rbir_page(buffer), cluster);
    found = (skgraph_neighbor){
        .cluster = cluster,
        .block = entry->block,
        .is_thinned = entry->is_thinned,
        .l1 = RBIR_KERNEL(rbir_l1)(search->sketch, entry->centroid, search->layout->sketch_bytes)};
    UnlockReleaseBuffer(buffer);

    if (search->count == search->room) {
        if (found.l1 >= search->nearest[search->count - 1].l1)
            return;
        search->count--;
    }
    at = place_for(search, found.l1);
    memmove(&search->nearest[at + 1], &search->nearest[at], (search->count++ - at) * sizeof(found));
    search->nearest[at] = found;
    search->unexpanded = Min(search->unexpanded, at);
}

/* Considers those of the clusters that are new to the search, and fetches them together. */
static void consider_all(beam *search, const uint32 *clusters, int count) {
    uint32 unseen[SKGRAPH_EDGES];
    int unseen_count = 0;

    for (int i = 0; i < count; i++) {
        bool was_seen = true;

        if (search->selection ? skgraph_is_selected(search->selection, clusters[i])
                              : clusters[i] != SKGRAPH_NO_CLUSTER)
            seen_insert(search->seen, clusters[i], &was_seen);
        if (!was_seen) {
            unseen[unseen_count++] = clusters[i];
            skgraph_prefetch_entry(search->index, clusters[i]);
        }
    }
    for (int i = 0; i < unseen_count; i++)
        consider(search, unseen[i]);
}

static void consider_selected(beam *search) {
    const skgraph_selection *selection = search->selection;
    uint32 stride = Max(1, selection->count / SELECTED_STARTS), passed = 0;

    for (uint32 cluster = 0;
         (cluster = skgraph_next_selected(selection, cluster)) < selection->clusters; cluster++)
        if (passed++ % stride == 0)
            consider_all(search, &cluster, 1);
}

int skgraph_follow_edges(skgraph_index *index, const skgraph_layout *layout, const uint8 *sketch,
                         const skgraph_selection *selection, int wanted, bool is_one_enough,
                         skgraph_neighbor *nearest) {
    beam search = {index, layout, sketch, selection, NULL, nearest, .room = wanted};

    search.seen = seen_create(CurrentMemoryContext, 256 + 8 * wanted, NULL);
    if (selection)
        consider_selected(&search);
    else
        consider_all(&search, &index->meta.first_cluster[layout->number], 1);
    while (search.unexpanded < search.count && !(is_one_enough && nearest[0].l1 == 0)) {
        skgraph_neighbor *next = &nearest[search.unexpanded++];
        skgraph_entry entry;

        if (next->is_expanded)
            continue;
        next->is_expanded = true;
        CHECK_FOR_INTERRUPTS();
        skgraph_read_entry(index, layout, next->cluster, &entry);
        consider_all(&search, entry.edges, SKGRAPH_EDGES);
        /* Leads to a cluster whose split was cancelled before it got edges. */
        consider_all(&search, &entry.right, 1);
    }
    seen_destroy(search.seen);
    return search.count;
}

typedef struct option {
    uint32 cluster;
    int32 l1;
    uint8 centroid[RBIR_MAX_SKETCH_BYTES];
} option;

static int compare_options(const void *a, const void *b) {
    const option *first = a, *second = b;

    if (first->l1 != second->l1)
        return first->l1 - second->l1;
    return (first->cluster > second->cluster) - (first->cluster < second->cluster);
}

/*
 * Takes the nearest options, but first those that no nearer choice already leads to. Such edges
 * point in different directions, which keeps tight groups of clusters connected to the rest.
 */
static void choose_edges(skgraph_index *index, const skgraph_layout *layout, const uint8 *centroid,
                         const uint32 *clusters, int count, int wanted, uint32 *edges) {
    option *options = palloc(count * sizeof(option));
    const option *chosen[SKGRAPH_EDGES], *passed[SKGRAPH_EDGES];
    int chosen_count = 0, passed_count = 0;

    for (int i = 0; i < count; i++) {
        skgraph_entry entry;

        skgraph_read_entry(index, layout, clusters[i], &entry);
        options[i].cluster = clusters[i];
        options[i].l1 = RBIR_KERNEL(rbir_l1)(centroid, entry.centroid, layout->sketch_bytes);
        memcpy(options[i].centroid, entry.centroid, layout->sketch_bytes);
    }
    qsort(options, count, sizeof(option), compare_options);

    for (int i = 0; i < count && chosen_count < wanted; i++) {
        bool is_covered = false;

        for (int j = 0; j < chosen_count && !is_covered; j++)
            is_covered = RBIR_KERNEL(rbir_l1)(options[i].centroid, chosen[j]->centroid,
                                              layout->sketch_bytes) < Max(options[i].l1, 1);
        if (!is_covered)
            chosen[chosen_count++] = &options[i];
        else if (passed_count < SKGRAPH_EDGES)
            passed[passed_count++] = &options[i];
    }
    for (int i = 0; i < passed_count && chosen_count < wanted; i++)
        chosen[chosen_count++] = passed[i];
    for (int i = 0; i < SKGRAPH_EDGES; i++)
        edges[i] = i < chosen_count ? chosen[i]->cluster : SKGRAPH_NO_CLUSTER;
    pfree(options);
}

/* Of two backends that set one cluster's edges at once, the later wins. */
static void set_edges(skgraph_index *index, uint32 cluster, const uint32 *edges) {
    rbir_change change = skgraph_begin_change(index);
    skgraph_entry *entry = skgraph_change_entry(index, &change, cluster);

    memcpy(entry->edges, edges, sizeof(entry->edges));
    rbir_finish_change(&change);
}

static bool contains(const uint32 *clusters, int count, uint32 cluster) {
    for (int i = 0; i < count; i++)
        if (clusters[i] == cluster)
            return true;
    return false;
}

static int list_edges(const skgraph_entry *entry, uint32 *clusters) {
    int count = 0;

    for (int i = 0; i < SKGRAPH_EDGES; i++)
        if (entry->edges[i] != SKGRAPH_NO_CLUSTER)
            clusters[count++] = entry->edges[i];
    return count;
}

static void offer_edge(skgraph_index *index, const skgraph_layout *layout, uint32 from, uint32 to) {
    uint32 clusters[SKGRAPH_EDGES + 1];
    skgraph_entry entry;
    int count;

    skgraph_read_entry(index, layout, from, &entry);
    count = list_edges(&entry, clusters);
    if (contains(clusters, count, to))
        return;
    if (count < SKGRAPH_EDGES) {
        entry.edges[count] = to;
    } else {
        clusters[count++] = to;
        choose_edges(index, layout, entry.centroid, clusters, count, SKGRAPH_EDGES, entry.edges);
    }
    if (contains(entry.edges, SKGRAPH_EDGES, to))
        set_edges(index, from, entry.edges);
}

void skgraph_link_cluster(skgraph_index *index, const skgraph_layout *layout, uint32 cluster) {
    skgraph_neighbor nearest[LINK_CANDIDATES];
    uint32 clusters[LINK_CANDIDATES + SKGRAPH_EDGES];
    skgraph_entry entry;
    skgraph_range ranges[SKGRAPH_MAX_FILTERS];
    skgraph_selection alike = {0};
    int found, count, wanted;

    skgraph_read_entry(index, layout, cluster, &entry);
    if (index->columns.discrete != 0) {
        skgraph_read_ranges(index, cluster, ranges);
        alike = skgraph_select_alike(index, layout, ranges);
    }
    found = skgraph_follow_edges(index, layout, entry.centroid, alike.bits ? &alike : NULL,
                                 LINK_CANDIDATES, false, nearest);
    if (alike.bits)
        pfree(alike.bits);
    count = list_edges(&entry, clusters);
    wanted = Max(count, OWN_EDGES);
    for (int i = 0; i < found; i++)
        if (nearest[i].cluster != cluster && !contains(clusters, count, nearest[i].cluster))
            clusters[count++] = nearest[i].cluster;

    choose_edges(index, layout, entry.centroid, clusters, count, wanted, entry.edges);
    set_edges(index, cluster, entry.edges);
    for (int i = 0; i < Min(count, OWN_EDGES); i++)
        offer_edge(index, layout, entry.edges[i], cluster);
}

void skgraph_relink_cluster(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                            const uint32 *others, int count) {
    skgraph_entry entry;

    skgraph_read_entry(index, layout, cluster, &entry);
    choose_edges(index, layout, entry.centroid, others, count, SKGRAPH_EDGES, entry.edges);
    set_edges(index, cluster, entry.edges);
}
