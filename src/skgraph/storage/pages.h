/*
 * Reading, checking and changing pages.
 *
 * Lock order: the page lock (LockPage) on a cluster's first sketch block, at most one; then buffer
 * locks on sketch, signature, slice, range or directory (in order of position) and meta pages. A
 * page that nothing points to yet may be locked at any time. A change registers its buffers in the
 * same order, since a standby locks them as registered.
 */
#ifndef RBIR_SKGRAPH_STORAGE_PAGES_H
#define RBIR_SKGRAPH_STORAGE_PAGES_H

#include "skgraph/storage/codes.h"
#include "skgraph/storage/layout.h"

#include "index/pages.h"
#include "index/recent.h"
#include "pg/compat.h"

/* An index, open for one operation. */
typedef struct skgraph_index {
    Relation relation;
    skgraph_columns columns;
    const skgraph_layout *layouts; /* of each scheme */
    BufferAccessStrategy strategy;
    bool is_building;      /* changes skip WAL: the build logs whole pages */
    BlockNumber own_slots; /* in a build: the signature page that this process fills */
    BlockNumber next_reserved, end_of_reserved; /* in a build: this process's unused pages */
    int64 reads;                                /* the backend's, at the last skgraph_is_cold() */
    BlockNumber blocks;                         /* at least this many exist */
    skgraph_meta_page meta;                     /* a copy, as of the last skgraph_read_meta() */
} skgraph_index;

static inline const skgraph_layout *skgraph_layout_of(const skgraph_index *index, int scheme) {
    return &index->layouts[scheme];
}

/* If not, a cluster's stored radius is only its least, and the true one follows from its rows. */
static inline bool skgraph_keeps_radii(const skgraph_index *index) {
    return index->meta.clustering == SKGRAPH_ALGORITHM_1 ||
           index->meta.version == SKGRAPH_RELEASED_VERSION;
}

/* Not before ALTER EXTENSION UPDATE: until then a standby may still run the released library. */
bool skgraph_may_use_new_format(Relation relation);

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

/* Whether a page had to be read in since the last call, so that asking ahead for more would pay. */
bool skgraph_is_cold(skgraph_index *index);

/* Raises an error unless the locked page is of this kind and scheme, and sound enough to read. */
void skgraph_check_page(const skgraph_index *index, Buffer buffer, skgraph_page_kind kind,
                        int scheme_number);
/* Pins, locks and checks. */
Buffer skgraph_lock(skgraph_index *index, BlockNumber block, int mode, skgraph_page_kind kind,
                    int scheme_number);
Buffer skgraph_lock_meta(skgraph_index *index, int mode);

/* Takes a free page or adds one, and returns it locked. The caller writes all of it. */
Buffer skgraph_new_page(skgraph_index *index);

/* Adds adjacent pages: the first call tells where they will lie, the second copies a blank. */
BlockNumber skgraph_begin_extent(skgraph_index *index);
void skgraph_add_to_extent(skgraph_index *index, const void *blank, uint32 pages);
void skgraph_finish_extent(skgraph_index *index);

void skgraph_format_page(void *page, skgraph_page_kind kind, int scheme_number, size_t used);

static inline rbir_change skgraph_begin_change(const skgraph_index *index) {
    return rbir_begin_change(index->relation, !index->is_building);
}

#endif
