/* Reading and writing range pages, and choosing clusters by them. */
#include "skgraph/storage/ranges.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "skgraph/storage/directory.h"

uint32 skgraph_next_selected(const skgraph_selection *selection, uint32 cluster) {
    for (; cluster < selection->clusters; cluster = (cluster | 7) + 1)
        if (selection->bits[cluster / 8] >> cluster % 8)
            return cluster + pg_rightmost_one_pos32(selection->bits[cluster / 8] >> cluster % 8);
    return selection->clusters;
}

static void select_cluster(skgraph_selection *selection, uint32 cluster) {
    selection->bits[cluster / 8] |= 1 << cluster % 8;
    selection->count++;
}

/* Of a page, from one place up to another. The place 0 is this cluster's. */
typedef void (*page_reader)(skgraph_selection *selection, void *page, int filters, uint32 cluster,
                            uint32 place, uint32 end, void *state);

/*
 * A split may take rows out of a range before it is read. They are then in a later cluster, so go
 * on until none has been added.
 */
static skgraph_selection read_all(skgraph_index *index, page_reader read, void *state) {
    uint32 capacity = skgraph_ranges_per_page(index->columns.filters), count;
    skgraph_selection selection = {.bits = palloc0(1)};

    while ((count = skgraph_count_clusters(index)) > selection.clusters) {
        uint32 next = selection.clusters;

        selection.bits = repalloc(selection.bits, count / 8 + 1);
        memset(selection.bits + next / 8 + 1, 0, count / 8 - next / 8);
        selection.clusters = count;
        while (next < count) {
            uint32 first = next - next % capacity, end = Min(first + capacity, count);
            Buffer buffer;

            CHECK_FOR_INTERRUPTS();
            buffer = skgraph_lock_ranges(index, next, BUFFER_LOCK_SHARE);
            read(&selection, rbir_page(buffer), index->columns.filters, first, next - first,
                 end - first, state);
            UnlockReleaseBuffer(buffer);
            next = end;
        }
    }
    return selection;
}

static void read_passing(skgraph_selection *selection, void *page, int filters, uint32 cluster,
                         uint32 place, uint32 end, void *state) {
    const skgraph_filter *filter = state;
    const skgraph_condition first = filter->conditions[0];
    const skgraph_range *ranges = skgraph_ranges_in(page, filters, first.column);

    for (; place < end; place++) {
        bool passes = skgraph_may_pass(&first, ranges[place]);

        for (int i = 1; i < filter->count && passes; i++)
            passes = skgraph_may_pass(
                &filter->conditions[i],
                skgraph_ranges_in(page, filters, filter->conditions[i].column)[place]);
        if (passes)
            select_cluster(selection, cluster + place);
    }
}

skgraph_selection skgraph_select(skgraph_index *index, const skgraph_filter *filter) {
    return read_all(index, read_passing, (void *)filter);
}

typedef struct likeness {
    const skgraph_range *ranges;
    uint32 discrete;
    int scheme;
    uint64 least_gap;
    uint32 nearest;
} likeness;

static void read_alike(skgraph_selection *selection, void *page, int filters, uint32 cluster,
                       uint32 place, uint32 end, void *state) {
    likeness *like = state;
    const uint8 *schemes = skgraph_schemes_in(page, filters);
    uint64 gaps[BLCKSZ / sizeof(skgraph_range)];

    memset(gaps, 0, end * sizeof(uint64));
    for (int column = 0; column < filters; column++) {
        const skgraph_range *ranges = skgraph_ranges_in(page, filters, column);
        skgraph_range own = like->ranges[column];

        for (uint32 i = place; i < end && like->discrete >> column & 1; i++) {
            uint64 low = Max(own.low, ranges[i].low), high = Min(own.high, ranges[i].high);

            gaps[i] |= low > high ? low - high : 0;
        }
    }
    for (; place < end; place++) {
        if (gaps[place] > like->least_gap || schemes[place] != like->scheme)
            continue;
        if (gaps[place] == 0)
            select_cluster(selection, cluster + place);
        if (gaps[place] < like->least_gap || like->nearest == SKGRAPH_NO_CLUSTER)
            like->nearest = cluster + place;
        like->least_gap = gaps[place];
    }
}

skgraph_selection skgraph_select_alike(skgraph_index *index, const skgraph_layout *layout,
                                       const skgraph_range *ranges) {
    likeness like = {ranges, index->columns.discrete, layout->number, PG_UINT64_MAX,
                     SKGRAPH_NO_CLUSTER};
    skgraph_selection selection = read_all(index, read_alike, &like);

    if (selection.count == 0 && like.nearest != SKGRAPH_NO_CLUSTER)
        select_cluster(&selection, like.nearest);
    return selection;
}

void skgraph_read_ranges(skgraph_index *index, uint32 cluster, skgraph_range *ranges) {
    int filters = index->columns.filters;
    Buffer buffer;

    if (filters == 0)
        return;
    buffer = skgraph_lock_ranges(index, cluster, BUFFER_LOCK_SHARE);
    for (int column = 0; column < filters; column++)
        ranges[column] = skgraph_ranges_in(rbir_page(buffer), filters,
                                           column)[cluster % skgraph_ranges_per_page(filters)];
    UnlockReleaseBuffer(buffer);
}

void skgraph_set_ranges(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                        const skgraph_range *ranges) {
    int filters = index->columns.filters;
    uint32 place = cluster % skgraph_ranges_per_page(filters);
    rbir_change change = skgraph_begin_change(index);
    void *page =
        rbir_change_page(&change, skgraph_lock_ranges(index, cluster, BUFFER_LOCK_EXCLUSIVE));

    for (int column = 0; column < filters; column++)
        skgraph_ranges_in(page, filters, column)[place] = ranges[column];
    skgraph_schemes_in(page, filters)[place] = layout->number;
    rbir_finish_change(&change);
}

void skgraph_widen_ranges(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                          const skgraph_range *ranges) {
    skgraph_range stored[SKGRAPH_MAX_FILTERS] = {0};
    bool widens = false;

    skgraph_read_ranges(index, cluster, stored);
    for (int column = 0; column < index->columns.filters; column++)
        widens |= skgraph_widen_range(&stored[column], ranges[column]);
    if (widens)
        skgraph_set_ranges(index, layout, cluster, stored);
}
