/* Which run owns which part of the file. */
#ifndef RBIR_SKREGIONS_SPACE_H
#define RBIR_SKREGIONS_SPACE_H

#include "skregions/storage/pages.h"

/*
 * Returns the run's next unused block, and moves its next_block on. That may claim an extent, for
 * which the meta page is locked unless the caller passes it locked.
 */
BlockNumber skregions_take_block(skregions_index *index, Buffer meta, skregions_run *run);

/* The one that holds this block. */
void skregions_free_extent(skregions_index *index, BlockNumber block);

/* From the copy of the meta page, which the caller holds. Saving that frees the run's extents. */
void skregions_remove_run(skregions_index *index, uint32 id);

/* The id of the run that claimed the block's extent last. */
uint32 skregions_owner_of(skregions_index *index, BlockNumber block);

#endif
