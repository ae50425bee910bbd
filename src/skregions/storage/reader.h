/* Finds and reads the pages of a sorted run. Each function returns false if one is merged away. */
#ifndef RBIR_SKREGIONS_READER_H
#define RBIR_SKREGIONS_READER_H

#include "skregions/storage/pages.h"

static inline skregions_place skregions_root_place(const skregions_run *run) {
    return (skregions_place){SKREGIONS_ROOT_PAGE, run->id, 0, run->first};
}

/* Follows a link of the root or of a directory page, which is locked or a copy. */
skregions_place skregions_follow_link(const skregions_index *index, const skregions_run *run,
                                      const skregions_directory_page *page, uint32 slot);

/* The position counts the row pages, and then the posting pages. */
bool skregions_locate(skregions_index *index, const skregions_run *run, uint32 position,
                      skregions_place *place);

/* The slots of the root or of a directory page that lead to postings which the run answers for. */
typedef struct skregions_slots {
    uint32 first, end;
} skregions_slots;

skregions_slots skregions_posting_slots(const skregions_index *index, const skregions_run *run,
                                        const skregions_directory_page *page);

/* The first posting of the page that the run answers for. */
static inline uint32 skregions_first_posting(const skregions_run *run,
                                             const skregions_posting_page *page) {
    return page->header.position == skregions_first_unmerged(run)
               ? Min(run->merged_on_page, page->header.count)
               : 0;
}

/* Reads table rows by their numbers, quickly if those rise. */
typedef struct skregions_row_reader {
    skregions_index *index;
    const skregions_run *run;
    skregions_place place; /* of the copy */
    union {
        PGAlignedBlock block;
        skregions_row_page page;
    } copy;
} skregions_row_reader;

void skregions_begin_rows(skregions_row_reader *reader, skregions_index *index,
                          const skregions_run *run);
/* Returns a pointer into the reader, or NULL if the run is gone. */
ItemPointer skregions_read_row(skregions_row_reader *reader, uint32 row);

#endif
