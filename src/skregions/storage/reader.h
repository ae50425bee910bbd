/* Finds and reads the pages of a sorted run. Each function returns false if the run is gone. */
#ifndef RBIR_SKREGIONS_READER_H
#define RBIR_SKREGIONS_READER_H

#include "skregions/storage/pages.h"

static inline skregions_place skregions_root_place(const skregions_run *run) {
    return (skregions_place){SKREGIONS_ROOT_PAGE, run->id, 0, run->first};
}

/* Follows a link of the root or of a directory page, which is locked or a copy. */
skregions_place skregions_follow_link(const skregions_index *index, const skregions_run *run,
                                      const skregions_directory_page *page, uint32 slot);

/* The position counts the posting pages, and then the row pages. */
bool skregions_locate(skregions_index *index, const skregions_run *run, uint32 position,
                      skregions_place *place);

bool skregions_read_postings(skregions_index *index, const skregions_run *run, uint32 position,
                             skregions_posting_page *copy);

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
