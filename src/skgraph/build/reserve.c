/* Runs of pages that one process of a build fills. */
#include "skgraph/build/reserve.h"

#include "miscadmin.h"
#include "storage/smgr.h"

BlockNumber skgraph_reserve_pages(skgraph_index *index, const skgraph_layout *layout, int rows) {
    /* The last group may have left room on one signature page. */
    int pages =
        rows / layout->capacity + (layout->scheme ? Max(0, rows / layout->built_slots - 1) : 0);

    Assert(index->next_reserved == index->end_of_reserved);
    index->next_reserved = skgraph_begin_extent(index);
    if (pages > 0)
        rbir_extend_by_zeros(RelationGetSmgr(index->relation), index->next_reserved, pages);
    skgraph_finish_extent(index);
    index->blocks = index->end_of_reserved = index->next_reserved + pages;
    return index->next_reserved;
}

void skgraph_flush_reserved(skgraph_index *index, BlockNumber first) {
    for (BlockNumber block = first; block < index->end_of_reserved; block++) {
        Buffer buffer = ReadBuffer(index->relation, block);

        LockBuffer(buffer, BUFFER_LOCK_SHARE);
        FlushOneBuffer(buffer);
        UnlockReleaseBuffer(buffer);
        CHECK_FOR_INTERRUPTS();
    }
}
