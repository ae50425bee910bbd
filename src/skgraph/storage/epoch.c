/* Reading and advancing the epoch. */
#include "skgraph/storage/epoch.h"

uint32 skgraph_read_epoch(skgraph_index *index) {
    Buffer buffer =
        skgraph_lock(index, SKGRAPH_META_BLOCK, BUFFER_LOCK_SHARE, SKGRAPH_META_PAGE, 0);
    uint32 epoch = skgraph_epoch_of(rbir_page(buffer));

    UnlockReleaseBuffer(buffer);
    return epoch;
}

bool skgraph_needs_another_pass(skgraph_index *index, skgraph_passes *passes) {
    uint32 epoch = skgraph_read_epoch(index);

    if (epoch == passes->epoch)
        return skgraph_rows_move_in(epoch) && ++passes->count < 2;
    *passes = (skgraph_passes){epoch, 0};
    return true;
}

/* A library that knows nothing of epochs must refuse the index from here on. */
static void set_epoch(skgraph_index *index, uint32 epoch) {
    rbir_change change = skgraph_begin_change(index);
    skgraph_meta_page *meta =
        rbir_change_page(&change, skgraph_lock_meta(index, BUFFER_LOCK_EXCLUSIVE));

    meta->header.count = index->meta.header.count = epoch;
    meta->version = index->meta.version = SKGRAPH_VERSION;
    rbir_finish_change(&change);
}

void skgraph_begin_moves(skgraph_index *index) {
    set_epoch(index, (skgraph_read_epoch(index) + 1) | 1);
}

void skgraph_end_moves(skgraph_index *index) {
    uint32 epoch = skgraph_read_epoch(index);

    if (skgraph_rows_move_in(epoch))
        set_epoch(index, epoch + 1);
}
