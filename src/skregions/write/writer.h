/*
 * Writes a sorted run: its postings in order, then its rows.
 *
 * Nothing counts until the caller copies the writer's run to the meta page. So after a failure, the
 * next writer goes on from the last pause and overwrites what came after it.
 */
#ifndef RBIR_SKREGIONS_WRITER_H
#define RBIR_SKREGIONS_WRITER_H

#include "skregions/storage/pages.h"
#include "skregions/storage/posting.h"

typedef struct skregions_writer skregions_writer;

/* Postings in order of word and row. */
typedef struct skregions_source skregions_source;
struct skregions_source {
    const skregions_posting *next, *end;
    /* Sets the two to further postings, perhaps none. False at the end. NULL if there are no more.
     */
    bool (*refill)(skregions_source *source);
};

/* Begins or goes on with an unfinished run, whose number of rows is set. */
skregions_writer *skregions_begin_writer(skregions_index *index, const skregions_run *run);

/*
 * Merges the sources, whose rows rise from one to the next. Returns true once they are exhausted,
 * or false after that many pages, with every posting that it took written.
 */
bool skregions_write_postings(skregions_writer *writer, skregions_source **sources, int count,
                              uint32 pages);

void skregions_write_row(skregions_writer *writer, const ItemPointerData *tid);

uint32 skregions_written_postings(const skregions_writer *writer);

/* Frees the writer. The run that it returns is sorted if all its rows were written. */
skregions_run skregions_end_writer(skregions_writer *writer);

#endif
