/* Writes the next pages of a merge's output. */
#ifndef RBIR_SKREGIONS_STEP_H
#define RBIR_SKREGIONS_STEP_H

#include "skregions/storage/parts.h"

/*
 * Sorts a list whole, or writes about that many pages from sorted inputs. The first of the parts is
 * the output. The progress of each goes into its part's run, for the caller to record.
 */
void skregions_write_step(skregions_index *index, skregions_part *parts, int count, uint32 pages);

#endif
