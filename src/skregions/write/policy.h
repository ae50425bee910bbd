/* Which runs are merged, and when. */
#ifndef RBIR_SKREGIONS_POLICY_H
#define RBIR_SKREGIONS_POLICY_H

#include "skregions/storage/pages.h"

/* Before an insert: takes one short step if any is due, and nobody else is at it. */
void skregions_help_merge(skregions_index *index);

/* These need the merge lock. The first takes a longer step, or returns false if none is due. */
bool skregions_merge_some(skregions_index *index);
/* Begins a merge that only VACUUM wants, or returns false. */
bool skregions_begin_cleanup(skregions_index *index, bool may_gather);

#endif
