/* Finds the postings of a query's words in one run. Each function returns false if it is gone. */
#ifndef RBIR_SKREGIONS_LOOKUP_H
#define RBIR_SKREGIONS_LOOKUP_H

#include "skregions/search/pairs.h"
#include "skregions/storage/pages.h"

bool skregions_look_up_sorted(skregions_index *index, const skregions_run *run,
                              skregions_pairs *pairs);

/* Also fills in the TIDs, by row number, since a list has no row pages. */
bool skregions_look_up_list(skregions_index *index, const skregions_run *list,
                            skregions_pairs *pairs, ItemPointerData *tids);

#endif
