/*
 * Reading, checking and writing pages.
 *
 * Lock order: the merge lock (LockPage on the meta block); the meta page; then other pages, of
 * which a reader locks one at a time. A change registers its buffers in that order, since a standby
 * locks them as registered.
 */
#ifndef RBIR_SKREGIONS_PAGES_H
#define RBIR_SKREGIONS_PAGES_H

#include "skregions/storage/format.h"

#include "index/pages.h"
#include "pg/compat.h"

/* An index, open for one operation. */
typedef struct skregions_index {
    Relation relation;
    BufferAccessStrategy strategy;
    BlockNumber blocks;       /* at least this many exist */
    skregions_meta_page meta; /* a copy, as of the last time that it was locked or changed */
} skregions_index;

void skregions_create(Relation relation, ForkNumber fork);
void skregions_open(skregions_index *index, Relation relation, BufferAccessStrategy strategy);
void skregions_read_meta(skregions_index *index);

/* To change the meta page: lock it, change the copy, and save that, alone or with other pages. */
Buffer skregions_lock_meta(skregions_index *index, int mode);
void skregions_log_meta(skregions_index *index, Buffer meta, GenericXLogState *change);
/* Also unlocks it. */
void skregions_save_meta(skregions_index *index, Buffer meta);

/* In the copy of the meta page. NULL if the run is gone. */
skregions_run *skregions_find_run(skregions_index *index, uint32 id);
skregions_run *skregions_add_run(skregions_index *index, skregions_run_state state);

/* Which page is wanted, and where it should be. */
typedef struct skregions_place {
    skregions_page_kind kind;
    uint32 run;
    uint32 position;
    BlockNumber block;
} skregions_place;

/* For a search, which visits thousands of pages: remembers their buffers for the next. */
Buffer skregions_pin_recent(skregions_index *index, BlockNumber block);

/* Reads the meta page again, to learn whether the page may have been given to another run. */
bool skregions_is_merged_away(skregions_index *index, skregions_place place);

/*
 * Locks a pinned page for reading. If it has been merged away and reused, this releases it, reads
 * the meta page again and returns false. Any other misfit is an error.
 */
bool skregions_lock_pinned(skregions_index *index, Buffer buffer, skregions_place place);
/* Pins too, and returns InvalidBuffer in place of false. */
Buffer skregions_lock_to_read(skregions_index *index, skregions_place place);
bool skregions_copy_page(skregions_index *index, skregions_place place, void *copy);

/* For a page that cannot go away, since the caller holds the meta page or the merge lock. */
Buffer skregions_lock_held(skregions_index *index, skregions_place place, int mode);

/* Locks a page to overwrite it, without reading it. */
Buffer skregions_lock_blank(skregions_index *index, BlockNumber block);
void skregions_format_page(void *page, skregions_place place);
void skregions_set_count(void *page, uint32 count);
/* Overwrites a block with a page made in local memory, and logs it. */
void skregions_write_page(skregions_index *index, BlockNumber block, const void *page);

#endif
