/* Adding and changing an index's pages, and reporting damaged ones. */
#ifndef RBIR_INDEX_PAGES_H
#define RBIR_INDEX_PAGES_H

#include "postgres.h"

#include "access/generic_xlog.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

static inline void *rbir_page(Buffer buffer) {
    return BufferGetPage(buffer);
}

/* Generic WAL drops the hole between pd_lower and pd_upper, so pd_lower must cover what is used. */
static inline void rbir_set_used(void *page, size_t used) {
    ((PageHeader)page)->pd_lower = used;
}

/* Adds a page to the file and returns it locked. A crash before it is written leaves it zero. */
Buffer rbir_new_page(Relation index);

/* Changes to up to four locked pages that reach the disk and a standby as one. */
typedef struct rbir_change {
    GenericXLogState *wal; /* NULL if not logged */
    int count;
    Buffer buffers[MAX_GENERIC_XLOG_PAGES];
} rbir_change;

/* A build need not log its changes, if it logs every page at its end. */
rbir_change rbir_begin_change(Relation index, bool is_logged);
/*
 * Returns the image to modify. The buffer, locked exclusively, now belongs to the change. Add
 * buffers in the index's lock order, since a standby locks them as they were added.
 */
void *rbir_change_page(rbir_change *change, Buffer buffer);
/* Applies and logs the change, and releases its buffers. */
void rbir_finish_change(rbir_change *change);

/* These raise errors that name REINDEX as the cure. The detail is a sentence, the fault a clause.
 */
pg_attribute_cold void rbir_report_corruption(Relation index, const char *detail)
    __attribute__((noreturn));
pg_attribute_cold void rbir_report_damage(Relation index, BlockNumber block, const char *fault)
    __attribute__((noreturn));
pg_attribute_cold void rbir_report_row(Relation index, ItemPointerData tid, const char *fault)
    __attribute__((noreturn));
void rbir_check_format_version(Relation index, uint32 stored, uint32 supported);

/* Reports a block past the end of the file. *blocks is the least length known, and is kept up. */
static inline void rbir_require_block(Relation index, BlockNumber *blocks, BlockNumber block) {
    if (likely(block < *blocks))
        return;
    *blocks = RelationGetNumberOfBlocks(index);
    if (block >= *blocks)
        rbir_report_damage(index, block, "it is pointed to, but lies past the end");
}

#endif
