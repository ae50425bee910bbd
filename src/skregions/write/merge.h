/*
 * Merges runs into one, a step at a time. All that a merge knows between steps is in the meta page,
 * so any backend can take the next. Each step frees room that the next ones reuse.
 *
 * Steps, and VACUUM's changes to rows, need the merge lock.
 */
#ifndef RBIR_SKREGIONS_MERGE_H
#define RBIR_SKREGIONS_MERGE_H

#include "skregions/storage/pages.h"

/* Also reads the meta page again. False if the lock is taken and the caller would not wait. */
bool skregions_lock_merging(skregions_index *index, bool wait);
void skregions_unlock_merging(skregions_index *index);

/* The inputs are one list, or sorted runs, that are in no merge. Returns the output's id. */
uint32 skregions_begin_merge(skregions_index *index, const uint32 *inputs, int count);

/* Sorts a list whole, or writes about that many pages of a merge. */
void skregions_continue_merge(skregions_index *index, uint32 output, uint32 pages);

#endif
