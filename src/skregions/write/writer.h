/*
 * Writes a sorted run: its rows, then its postings in order.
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
    bool is_paused; /* set by a refill that returns false only because it has worked enough */
};

/* Begins a planned run, whose number of rows is set, or goes on with a merging one. */
skregions_writer *skregions_begin_writer(skregions_index *index, const skregions_run *run);

void skregions_write_row(skregions_writer *writer, const ItemPointerData *tid);

/*
 * Merges the sources, whose rows rise from one to the next. Returns true once they are exhausted,
 * or false after that many pages or when one pauses, with every posting that it took written.
 */
bool skregions_write_postings(skregions_writer *writer, skregions_source **sources, int count,
                              uint32 pages);

uint32 skregions_written_postings(const skregions_writer *writer);

/* Frees the writer. The run that it returns is sorted if the sources were exhausted, and else
 * merging. */
skregions_run skregions_end_writer(skregions_writer *writer);

#endif
