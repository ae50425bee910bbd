/* Lists: the runs that hold new rows as they came. */
#ifndef RBIR_SKREGIONS_LIST_H
#define RBIR_SKREGIONS_LIST_H

#include "skregions/storage/pages.h"

/* The list is full once it has as many postings as the limit. */
void skregions_append_row(skregions_index *index, ItemPointer tid, const rbir_regionset *set,
                          uint32 limit);

/* Is called under a page's lock. A row's fragments follow one another, and rows are in order. */
typedef void (*skregions_fragment_visitor)(void *state, const skregions_fragment *fragment,
                                           const rbir_regionset *entries);

/* Visits the rows that the list had when it was described. False if it is gone. */
bool skregions_read_list(skregions_index *index, const skregions_run *list,
                         skregions_fragment_visitor visit, void *state);

#endif
