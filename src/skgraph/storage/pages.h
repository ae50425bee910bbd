/*
 * Reading, checking and changing pages.
 *
 * Lock order: the page lock (LockPage) on a cluster's first sketch block, at most one; then buffer
 * locks on sketch, signature, slice or directory (in order of position) and meta pages. A page
 * that nothing points to yet may be locked at any time. A change registers its buffers in the same
 * order, since a standby locks them as registered.
 */
#ifndef RBIR_SKGRAPH_STORAGE_PAGES_H
#define RBIR_SKGRAPH_STORAGE_PAGES_H

#include "skgraph/storage/layout.h"

#include "index/pages.h"
#include "index/recent.h"
#include "pg/compat.h"

/* An index, open for one operation. */
typedef struct skgraph_index {
    Relation relation;
    BufferAccessStrategy strategy;
    bool is_building;       /* changes skip WAL: the build logs every page at its end */
    BlockNumber blocks;     /* at least this many exist */
    skgraph_meta_page meta; /* a copy, as of the last skgraph_read_meta() */
} skgraph_index;

void skgraph_open(skgraph_index *index, Relation relation);
void skgraph_read_meta(skgraph_index *index);
double skgraph_theta(const skgraph_index *index, const skgraph_layout *layout);

pg_attribute_cold void skgraph_report_damage(const skgraph_index *index, BlockNumber block,
                                             const char *fault) __attribute__((noreturn));

Buffer skgraph_pin(skgraph_index *index, BlockNumber block);

static inline const uint8 *skgraph_prefetch(const skgraph_index *index, BlockNumber block,
                                            int offset, int bytes) {
    return rbir_prefetch_block(index->relation, block, offset, bytes);
}

/* Raises an error unless the locked page is of this kind and scheme, and sound enough to read. */
void skgraph_check_page(const skgraph_index *index, Buffer buffer, skgraph_page_kind kind,
                        int scheme_number);
/* Pins, locks and checks. */
Buffer skgraph_lock(skgraph_index *index, BlockNumber block, int mode, skgraph_page_kind kind,
                    int scheme_number);
Buffer skgraph_lock_meta(skgraph_index *index, int mode);

/* Adds a page to the file and returns it locked. A crash before it is written leaves it zero. */
Buffer skgraph_new_page(skgraph_index *index);

/* Adds adjacent pages: the first call tells where they will lie, the second copies a blank to each.
 */
BlockNumber skgraph_begin_extent(skgraph_index *index);
void skgraph_finish_extent(skgraph_index *index, const void *blank, uint32 pages);

void skgraph_format_page(void *page, skgraph_page_kind kind, int scheme_number, size_t used);

static inline rbir_change skgraph_begin_change(const skgraph_index *index) {
    return rbir_begin_change(index->relation, !index->is_building);
}

#endif
