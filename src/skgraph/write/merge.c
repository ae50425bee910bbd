/*
 * Merging thin clusters and overflow pages.
 *
 * A page either takes rows or gives all of its own, so no row moves twice. Only VACUUM locks the
 * sketch pages of two clusters at once.
 */
#include "skgraph/write/merge.h"

#include "commands/vacuum.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"

#include "skgraph/graph/edges.h"
#include "skgraph/storage/directory.h"
#include "skgraph/write/bisect.h"

/* Above this mean, merging would save less than later splits cost. */
#define THIN_PERCENT 40
#define MOST_EDGE_CHOICES 256

/* A thin cluster stands as a member: its centroid as the sketch, its id and rows as the slot. */
#define CLUSTER_OF(member) ((member).row.block)
#define ROWS_OF(member) ((member).row.slot)

typedef struct thin_cluster {
    uint64 codes[SKGRAPH_MAX_FILTERS];
    uint8 centroid[RBIR_MAX_SKETCH_BYTES];
} thin_cluster;

/* For each cluster: which took its rows, or itself; and the next that gave its rows to the same. */
typedef struct fate {
    uint32 taker, next;
} fate;

typedef struct merging {
    skgraph_index *index;
    const skgraph_layout *layout;
    uint32 clusters;
    fate *fates;
} merging;

static bool is_single_page(const skgraph_layout *layout, const skgraph_tally *tally) {
    return tally->scheme == layout->number && !tally->has_overflow;
}

bool skgraph_are_thin(const skgraph_layout *layout, const skgraph_tally *tallies, uint32 clusters) {
    int64 rows = 0, used = 0;

    for (uint32 i = 0; i < clusters; i++) {
        rows += is_single_page(layout, &tallies[i]) ? tallies[i].rows : 0;
        used += is_single_page(layout, &tallies[i]) && tallies[i].rows > 0;
    }
    return used > 2 && 100 * rows < THIN_PERCENT * used * layout->capacity;
}

static bool fit_in_one(const skgraph_layout *layout, Buffer first, Buffer second) {
    return ((const skgraph_header *)rbir_page(first))->count +
               ((const skgraph_header *)rbir_page(second))->count <=
           (uint32)layout->capacity;
}

static bool has_next(Buffer buffer) {
    return ((const skgraph_sketch_page *)rbir_page(buffer))->next != InvalidBlockNumber;
}

static void move_rows(const skgraph_layout *layout, skgraph_sketch_page *to,
                      skgraph_sketch_page *from) {
    for (int row = 0; row < (int)from->header.count; row++)
        skgraph_copy_row(layout, to, (int)to->header.count++, from, row);
    from->header.count = 0;
}

/*
 * The giver's page lock is not held, so an insert may be at work on a copy of its entry, which
 * therefore stays as it is. A split is not, since the giver is not full.
 */
static bool take_rows(skgraph_index *index, const skgraph_layout *layout, uint32 taker,
                      BlockNumber block, uint32 giver) {
    skgraph_range ranges[SKGRAPH_MAX_FILTERS];
    skgraph_sketch_page *page;
    skgraph_entry entry;
    rbir_change change;
    Buffer to, from;

    skgraph_read_entry(index, layout, giver, &entry);
    to = skgraph_lock_sketches(index, layout, taker, block, BUFFER_LOCK_EXCLUSIVE);
    from = skgraph_lock_sketches(index, layout, giver, entry.block, BUFFER_LOCK_EXCLUSIVE);
    if (has_next(to) || has_next(from) || !fit_in_one(layout, to, from) ||
        (int)((const skgraph_header *)rbir_page(from))->count == layout->capacity) {
        UnlockReleaseBuffer(from);
        UnlockReleaseBuffer(to);
        return false;
    }
    skgraph_find_ranges(rbir_page(from), layout, ranges);
    skgraph_widen_ranges(index, layout, taker, ranges);

    change = skgraph_begin_change(index);
    page = rbir_change_page(&change, to);
    move_rows(layout, page, rbir_change_page(&change, from));
    skgraph_fit_entry(skgraph_change_entry(index, &change, taker), layout, page);
    rbir_finish_change(&change);
    return true;
}

/* Narrows the entry and ranges of a cluster, if it is of one page. */
static void fit_cluster(skgraph_index *index, const skgraph_layout *layout, uint32 cluster) {
    skgraph_entry entry;
    Buffer buffer;

    skgraph_read_entry(index, layout, cluster, &entry);
    LockPage(index->relation, entry.block, ExclusiveLock);
    buffer = skgraph_lock_sketches(index, layout, cluster, entry.block, BUFFER_LOCK_SHARE);
    if (!has_next(buffer)) {
        rbir_change change = skgraph_begin_change(index);
        skgraph_entry *changed = skgraph_change_entry(index, &change, cluster);

        changed->is_thinned = true;
        skgraph_fit_entry(changed, layout, rbir_page(buffer));
        rbir_finish_change(&change);
    }
    UnlockReleaseBuffer(buffer);
    UnlockPage(index->relation, entry.block, ExclusiveLock);
    skgraph_fit_ranges(index, layout, cluster);
}

static void merge_group(merging *work, const skgraph_member *members, int count) {
    skgraph_index *index = work->index;
    const skgraph_member *fullest = members;
    skgraph_entry entry;
    uint32 taker;

    for (int i = 1; i < count; i++)
        if (ROWS_OF(members[i]) > ROWS_OF(*fullest))
            fullest = &members[i];
    taker = CLUSTER_OF(*fullest);
    skgraph_read_entry(index, work->layout, taker, &entry);
    for (int i = 0; i < count; i++) {
        uint32 giver = CLUSTER_OF(members[i]);
        bool is_taken = giver != taker;

        rbir_vacuum_delay_point();
        if (is_taken && ROWS_OF(members[i]) > 0) {
            LockPage(index->relation, entry.block, ExclusiveLock);
            is_taken = take_rows(index, work->layout, taker, entry.block, giver);
            UnlockPage(index->relation, entry.block, ExclusiveLock);
            fit_cluster(index, work->layout, giver);
        }
        if (is_taken) {
            work->fates[giver] = (fate){taker, work->fates[taker].next};
            work->fates[taker].next = giver;
        }
    }
}

static int compare_sides(const void *a, const void *b) {
    return ((const skgraph_member *)a)->side - ((const skgraph_member *)b)->side;
}

/* Like a build, but of clusters in place of rows. */
static void divide(merging *work, skgraph_member *members, int count, int depth) {
    const skgraph_layout *layout = work->layout;
    int64 rows = 0, before = 0, groups;
    skgraph_parting parting;
    int cut = 0;

    check_stack_depth();
    for (int i = 0; i < count; i++)
        rows += ROWS_OF(members[i]);
    if (rows < layout->capacity) {
        merge_group(work, members, count);
        return;
    }
    if (!skgraph_part_by_column(members, count, work->index->columns.discrete, depth, &parting)) {
        skgraph_bisect(members, count, layout->sketch_bytes);
        qsort(members, count, sizeof(skgraph_member), compare_sides);
    }
    groups = (rows + layout->built_rows - 1) / layout->built_rows;
    do
        before += ROWS_OF(members[cut++]);
    while (cut < count - 1 &&
           (2 * before + ROWS_OF(members[cut])) * groups < groups / 2 * 2 * rows);
    divide(work, members, cut, depth + 1);
    divide(work, members + cut, count - cut, depth + 1);
}

/* A taker inherits its givers' edges, and those that led to them. So the graph stays connected. */
static void redirect_edges(const merging *work, uint32 cluster) {
    uint32 others[MOST_EDGE_CHOICES];
    bool changes = false;
    int count = 0;

    if (work->fates[cluster].taker != cluster) {
        skgraph_relink_cluster(work->index, work->layout, cluster, &work->fates[cluster].taker, 1);
        return;
    }
    for (uint32 from = cluster; from != SKGRAPH_NO_CLUSTER; from = work->fates[from].next) {
        skgraph_entry entry;

        skgraph_read_entry(work->index, work->layout, from, &entry);
        for (int i = 0; i < SKGRAPH_EDGES && count < MOST_EDGE_CHOICES; i++) {
            uint32 edge = entry.edges[i];
            uint32 to = edge < work->clusters ? work->fates[edge].taker : edge;
            bool is_new = to != SKGRAPH_NO_CLUSTER && to != cluster;

            changes |= to != edge || from != cluster;
            for (int j = 0; j < count && is_new; j++)
                is_new = others[j] != to;
            if (is_new)
                others[count++] = to;
        }
    }
    if (changes)
        skgraph_relink_cluster(work->index, work->layout, cluster, others, count);
}

static skgraph_member describe(const merging *work, uint32 cluster, uint16 rows,
                               thin_cluster *thin) {
    skgraph_range ranges[SKGRAPH_MAX_FILTERS];
    skgraph_entry entry;

    skgraph_read_entry(work->index, work->layout, cluster, &entry);
    memcpy(thin->centroid, entry.centroid, sizeof(thin->centroid));
    skgraph_read_ranges(work->index, cluster, ranges);
    for (int column = 0; column < work->layout->filters; column++)
        thin->codes[column] = ranges[column].low;
    return (skgraph_member){
        .sketch = thin->centroid, .codes = thin->codes, .row = {.block = cluster, .slot = rows}};
}

void skgraph_merge_clusters(skgraph_index *index, const skgraph_layout *layout,
                            const skgraph_tally *tallies, uint32 clusters) {
    int64 bytes = Min((int64)maintenance_work_mem * 512, (int64)MaxAllocSize);
    int room = (int)Min(bytes / (int64)sizeof(thin_cluster), clusters), count = 0;
    merging work = {index, layout, clusters, palloc(clusters * sizeof(fate))};
    skgraph_member *members = palloc(room * sizeof(skgraph_member));
    thin_cluster *thin = palloc(room * sizeof(thin_cluster));

    for (uint32 cluster = 0; cluster < clusters; cluster++)
        work.fates[cluster] = (fate){cluster, SKGRAPH_NO_CLUSTER};
    for (uint32 cluster = 0; cluster < clusters; cluster++) {
        if (is_single_page(layout, &tallies[cluster]) &&
            tallies[cluster].rows <= layout->capacity / 2) {
            members[count] = describe(&work, cluster, tallies[cluster].rows, &thin[count]);
            count++;
        }
        if (count == room || (count > 0 && cluster == clusters - 1)) {
            divide(&work, members, count, 0);
            count = 0;
        }
    }
    /* The takers first, while their givers still have their edges. */
    for (int givers = 0; givers <= 1; givers++) {
        for (uint32 cluster = 0; cluster < clusters; cluster++) {
            rbir_vacuum_delay_point();
            if (tallies[cluster].scheme == layout->number &&
                (work.fates[cluster].taker != cluster) == givers)
                redirect_edges(&work, cluster);
        }
    }
    pfree(thin);
    pfree(members);
    pfree(work.fates);
}

/* Gives the page after this one, and says whether it took that one's rows and freed it. */
static bool take_next_page(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                           BlockNumber block, BlockNumber *next) {
    Buffer to = skgraph_lock_sketches(index, layout, cluster, block, BUFFER_LOCK_EXCLUSIVE), from;
    skgraph_sketch_page *page = rbir_page(to), *freed;
    rbir_change change;

    *next = page->next;
    if (*next == block)
        skgraph_report_damage(index, block, "links between pages form a cycle");
    if (*next == InvalidBlockNumber) {
        UnlockReleaseBuffer(to);
        return false;
    }
    from = skgraph_lock_sketches(index, layout, cluster, *next, BUFFER_LOCK_EXCLUSIVE);
    if (!fit_in_one(layout, to, from)) {
        UnlockReleaseBuffer(from);
        UnlockReleaseBuffer(to);
        return false;
    }
    change = skgraph_begin_change(index);
    page = rbir_change_page(&change, to);
    freed = rbir_change_page(&change, from);
    move_rows(layout, page, freed);
    /* The freed page keeps its link, for the walks that are on their way to it. */
    page->next = freed->next;
    freed->freed_in = skgraph_epoch_of(&index->meta);
    rbir_finish_change(&change);
    return true;
}

int skgraph_merge_overflow(skgraph_index *index, const skgraph_layout *layout, uint32 cluster) {
    int freed = 0;
    skgraph_entry entry;
    BlockNumber next;

    skgraph_read_entry(index, layout, cluster, &entry);
    for (BlockNumber block = entry.block; block != InvalidBlockNumber;) {
        rbir_vacuum_delay_point();
        LockPage(index->relation, entry.block, ExclusiveLock);
        skgraph_forget_filling(index, layout, cluster, entry.block);
        if (take_next_page(index, layout, cluster, block, &next))
            freed++;
        else
            block = next;
        UnlockPage(index->relation, entry.block, ExclusiveLock);
    }
    fit_cluster(index, layout, cluster);
    return freed;
}
