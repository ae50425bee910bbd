/* Finds the postings of a query's words in one run. False means that it was merged away meanwhile.
 */
#ifndef RBIR_SKREGIONS_LOOKUP_H
#define RBIR_SKREGIONS_LOOKUP_H

#include "skregions/search/pairs.h"
#include "skregions/storage/parts.h"

bool skregions_look_up_part(skregions_index *index, const skregions_part *part,
                            skregions_pairs *pairs);

/* Also fills in the TIDs, by row number, since a list has no row pages. */
bool skregions_look_up_list(skregions_index *index, const skregions_run *list,
                            skregions_pairs *pairs, ItemPointerData *tids);

#endif
