/* Splitting a full cluster. Only sketch rows move. */
#include "skgraph/write/split.h"

#include "common/hashfn.h"

#include "skgraph/write/bisect.h"
#include "skgraph/storage/directory.h"

/* Each half gets at least this part of the rows. */
#define LEAST_PART 3

/* Without their signatures. */
static skgraph_member *read_members(skgraph_index *index, const skgraph_layout *layout,
                                    uint32 cluster, BlockNumber block) {
    size_t code_bytes = layout->filters * sizeof(uint64),
           stride = code_bytes + layout->sketch_bytes;
    skgraph_member *members = palloc(layout->capacity * (sizeof(skgraph_member) + stride));
    uint8 *data = (uint8 *)(members + layout->capacity);
    Buffer buffer = skgraph_lock_sketches(index, layout, cluster, block, BUFFER_LOCK_SHARE);

    for (int i = 0; i < layout->capacity; i++, data += stride) {
        members[i] = (skgraph_member){.codes = (uint64 *)data,
                                      .sketch = data + code_bytes,
                                      .row = skgraph_get_row(rbir_page(buffer), layout, i)};
        skgraph_get_codes(rbir_page(buffer), layout, i, (uint64 *)data);
        skgraph_get_sketch(rbir_page(buffer), layout, i, data + code_bytes);
    }
    UnlockReleaseBuffer(buffer);
    return members;
}

/* By a discrete column if the rows differ in one, so that few clusters hold each value. */
static int divide(skgraph_index *index, const skgraph_layout *layout, skgraph_member *members) {
    uint32 turn = hash_bytes((const unsigned char *)&members[0].row.tid, sizeof(ItemPointerData));
    int count = layout->capacity, cut;
    skgraph_parting parting;

    if (skgraph_part_by_column(members, count, index->columns.discrete, turn, &parting))
        return parting.cut;
    cut = skgraph_bisect(members, count, layout->sketch_bytes);
    cut = Max(count / LEAST_PART, Min(cut, count - count / LEAST_PART));
    skgraph_cut(members, count, cut);
    return cut;
}

/* One record writes both pages and both entries, so a crash leaves either cluster or both. */
static uint32 write_halves(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                           BlockNumber block, const skgraph_draft *halves) {
    Buffer old_buffer = skgraph_lock_sketches(index, layout, cluster, block, BUFFER_LOCK_EXCLUSIVE);
    uint32 new_cluster;
    Buffer old_directory;
    Buffer new_directory = skgraph_lock_directory_end(index, &new_cluster, cluster, &old_directory);
    Buffer new_buffer = skgraph_new_page(index);
    rbir_change change = skgraph_begin_change(index);
    skgraph_sketch_page *old_page = rbir_change_page(&change, old_buffer);
    skgraph_sketch_page *new_page = rbir_change_page(&change, new_buffer);
    void *directory = rbir_change_page(&change, old_directory);
    skgraph_entry *old_entry = skgraph_entry_in(directory, cluster);
    skgraph_entry *new_entry;

    if (new_directory != old_directory)
        directory = rbir_change_page(&change, new_directory);
    new_entry = skgraph_append_entry(directory, layout, BufferGetBlockNumber(new_buffer));
    skgraph_apply_draft(&halves[1], new_cluster, old_page->right, new_page, new_entry);
    skgraph_apply_draft(&halves[0], cluster, new_cluster, old_page, old_entry);
    rbir_finish_change(&change);
    return new_cluster;
}

uint32 skgraph_split(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                     BlockNumber block) {
    int count = layout->capacity;
    skgraph_member *members = read_members(index, layout, cluster, block);
    skgraph_draft halves[2];
    int cut = divide(index, layout, members);

    skgraph_draft_cluster(index, layout, members, cut, &halves[0]);
    skgraph_draft_cluster(index, layout, members + cut, count - cut, &halves[1]);
    pfree(members);
    return write_halves(index, layout, cluster, block, halves);
}
