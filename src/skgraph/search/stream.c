/* A search without an order. */
#include "skgraph/search/stream.h"

#include <math.h>

#include "miscadmin.h"

#include "index/sorter.h"
#include "skgraph/search/slice_scan.h"
#include "skgraph/storage/cluster.h"
#include "skgraph/storage/epoch.h"

#define MOST_NOTED (1 << 24)

/* In the order in which they sort for one TID. */
enum { RETURNED, FOUND };

struct skgraph_stream {
    skgraph_index *index;
    const skgraph_query *query;
    const skgraph_key *key; /* NULL if the rows are not its own */
    uint32 schemes;
    skgraph_passes passes;
    skgraph_walk walk;
    skgraph_slice_scan slices;

    /* The rows returned are in this list and, if it has run over, in the sorter. */
    ItemPointerData *noted;
    int noted_count, noted_room;
    rbir_sorter *sorter;
    bool is_sorted;
    int64 last_sorted;

    int count, position;
    skgraph_match matches[RBIR_MAX_SKETCH_RUN];
};

static bool uses_slices(const skgraph_stream *stream) {
    return stream->key && stream->query->is_within_slices;
}

static void begin_pass(skgraph_stream *stream) {
    if (uses_slices(stream))
        skgraph_begin_slice_scan(&stream->slices, stream->index, stream->query);
    else
        skgraph_begin_search_walk(&stream->walk, stream->index, stream->schemes, stream->key,
                                  &stream->query->filter, SKGRAPH_BY_ID);
}

static void end_pass(skgraph_stream *stream) {
    if (!uses_slices(stream))
        skgraph_end_walk(&stream->walk);
}

skgraph_stream *skgraph_begin_stream(skgraph_index *index, const skgraph_query *query,
                                     uint32 schemes, bool are_own) {
    skgraph_stream *stream = palloc(sizeof(skgraph_stream));

    memset(stream, 0, offsetof(skgraph_stream, matches));
    stream->index = index;
    stream->query = query;
    stream->key = are_own ? &query->keys[0] : NULL;
    stream->schemes = schemes;
    stream->passes = skgraph_begin_passes(index);
    stream->noted_room = RBIR_MAX_SKETCH_RUN;
    stream->noted = palloc(stream->noted_room * sizeof(ItemPointerData));
    stream->last_sorted = -1;
    begin_pass(stream);
    return stream;
}

static int list_passing(skgraph_stream *stream, void *page) {
    const skgraph_layout *layout = stream->walk.layout;
    bool passes[RBIR_MAX_SKETCH_RUN];
    int count = 0;

    skgraph_test_codes(&stream->query->filter, page, layout, passes);
    for (int row = 0; row < (int)((const skgraph_header *)page)->count; row++)
        if (passes[row])
            stream->matches[count++].hit.tid = skgraph_get_row(page, layout, row).tid;
    return count;
}

/* Fills the matches from the next page or slice group. False at the end of the pass. */
static bool read_batch(skgraph_stream *stream) {
    double limit = stream->key ? stream->key->radius : INFINITY;
    skgraph_candidate candidates[RBIR_MAX_SKETCH_RUN];
    Buffer buffer;
    int passing;

    stream->count = stream->position = 0;
    if (uses_slices(stream)) {
        if (stream->slices.group == SKGRAPH_NO_SLICE_GROUP)
            return false;
        stream->count = skgraph_scan_slice_group(&stream->slices, stream->index, stream->matches);
        return true;
    }
    if (!skgraph_step(&stream->walk, limit))
        return false;
    buffer = skgraph_lock_step(&stream->walk, BUFFER_LOCK_SHARE);
    stream->count =
        stream->key ? skgraph_filter_page(stream->query, rbir_page(buffer), stream->walk.upcoming,
                                          limit, candidates, &passing, NULL)
                    : list_passing(stream, rbir_page(buffer));
    skgraph_unlock_step(&stream->walk, buffer);
    if (stream->key)
        stream->count = skgraph_refine(stream->index, stream->query, candidates, stream->count,
                                       stream->matches);
    return true;
}

static void sort_noted(skgraph_stream *stream) {
    if (!stream->sorter)
        stream->sorter = rbir_begin_sorter(Max(64, work_mem / 2));
    for (int i = 0; i < stream->noted_count; i++)
        rbir_sort_pair(stream->sorter, rbir_tid_key(&stream->noted[i]), RETURNED);
    stream->noted_count = 0;
}

static void note_batch(skgraph_stream *stream) {
    int64 affordable = Min((int64)work_mem * 512 / (int64)sizeof(ItemPointerData), MOST_NOTED);

    if (stream->noted_count + stream->count > stream->noted_room) {
        if (2 * (int64)stream->noted_room > affordable)
            sort_noted(stream);
        else
            stream->noted =
                repalloc(stream->noted, (stream->noted_room *= 2) * sizeof(ItemPointerData));
    }
    for (int i = 0; i < stream->count; i++)
        stream->noted[stream->noted_count++] = stream->matches[i].hit.tid;
}

static void find_all_again(skgraph_stream *stream) {
    sort_noted(stream);
    stream->passes = skgraph_begin_passes(stream->index);
    do {
        end_pass(stream);
        begin_pass(stream);
        while (read_batch(stream))
            for (int i = 0; i < stream->count; i++)
                rbir_sort_pair(stream->sorter, rbir_tid_key(&stream->matches[i].hit.tid), FOUND);
    } while (skgraph_needs_another_pass(stream->index, &stream->passes));
    stream->is_sorted = true;
}

static bool next_sorted(skgraph_stream *stream, ItemPointer tid) {
    int64 key, kind;

    while (rbir_next_pair(stream->sorter, &key, &kind)) {
        bool is_new = key != stream->last_sorted && kind == FOUND;

        CHECK_FOR_INTERRUPTS();
        stream->last_sorted = key;
        if (is_new) {
            *tid = rbir_tid_of_key(key);
            return true;
        }
    }
    return false;
}

static bool have_rows_moved(const skgraph_stream *stream) {
    return skgraph_rows_move_in(stream->passes.epoch) ||
           skgraph_read_epoch(stream->index) != stream->passes.epoch;
}

bool skgraph_next_of_stream(skgraph_stream *stream, ItemPointer tid) {
    while (!stream->is_sorted && stream->position == stream->count) {
        bool is_over = skgraph_rows_move_in(stream->passes.epoch) || !read_batch(stream);

        if ((is_over || stream->count > 0) && have_rows_moved(stream))
            find_all_again(stream);
        else if (is_over)
            return false;
        else
            note_batch(stream);
    }
    if (stream->is_sorted)
        return next_sorted(stream, tid);
    *tid = stream->matches[stream->position++].hit.tid;
    return true;
}

void skgraph_end_stream(skgraph_stream *stream) {
    if (stream->sorter)
        rbir_end_sorter(stream->sorter);
}
