/* Merges runs into one, a step at a time. */
#include "skregions/write/merge.h"

#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"

#include "skregions/storage/reader.h"
#include "skregions/storage/space.h"
#include "skregions/write/step.h"

/*
 * An input's pages are freed this part of the run behind the merge. So a reader has to start again
 * only if the merge gains that much on it, which can happen only a few times.
 */
#define KEPT_PART 8

bool skregions_lock_merging(skregions_index *index, bool wait) {
    if (wait)
        LockPage(index->relation, SKREGIONS_META_BLOCK, ExclusiveLock);
    else if (!ConditionalLockPage(index->relation, SKREGIONS_META_BLOCK, ExclusiveLock))
        return false;
    skregions_read_meta(index);
    return true;
}

void skregions_unlock_merging(skregions_index *index) {
    UnlockPage(index->relation, SKREGIONS_META_BLOCK, ExclusiveLock);
}

uint32 skregions_begin_merge(skregions_index *index, const uint32 *inputs, int count) {
    Buffer meta = skregions_lock_meta(index, BUFFER_LOCK_EXCLUSIVE);
    skregions_run *output = skregions_add_run(index, SKREGIONS_PLANNED);

    for (int i = 0; i < count; i++) {
        skregions_run *run = skregions_find_run(index, inputs[i]);

        if (run->state == SKREGIONS_OPEN_LIST)
            run->state = SKREGIONS_FULL_LIST;
        run->target = output->id;
        output->rows += run->rows - run->dead_rows;
        output->oldest = Min(output->oldest, run->oldest);
    }
    skregions_save_meta(index, meta);
    return output->id;
}

static uint32 freed_pages(const skregions_run *run) {
    return run->merged_pages - Min(run->merged_pages, run->pages / KEPT_PART);
}

/* Frees the extents that hold nothing but merged postings. One that a crash skips goes with the
 * run. */
static void free_merged(skregions_index *index, const skregions_run *run, uint32 already_freed) {
    uint32 last = SKREGIONS_EXTENT_PAGES - 1, start = skregions_row_pages(run);

    for (uint32 page = Max(already_freed, last); page < freed_pages(run); page++) {
        skregions_place first, end;

        skregions_locate(index, run, start + page, &end);
        if (end.block % SKREGIONS_EXTENT_PAGES != last)
            continue;
        skregions_locate(index, run, start + page - last, &first);
        if (first.block == end.block - last)
            skregions_free_extent(index, end.block);
    }
}

static void record_step(skregions_index *index, const skregions_part *parts, int count) {
    Buffer meta = skregions_lock_meta(index, BUFFER_LOCK_EXCLUSIVE);
    bool is_complete = parts[0].run.state != SKREGIONS_MERGING;
    uint32 already_freed[SKREGIONS_MAX_RUNS];

    for (int i = 0; i < count; i++) {
        skregions_run *run = skregions_find_run(index, parts[i].run.id);

        already_freed[i] = freed_pages(run);
        *run = parts[i].run;
        if (i > 0 ? is_complete : run->rows == 0)
            skregions_remove_run(index, run->id);
    }
    skregions_save_meta(index, meta);
    for (int i = 1; i < count && !is_complete; i++)
        free_merged(index, &parts[i].run, already_freed[i]);
}

/* Else a step that fails again and again would fill the disk. Every extent in use has a leaf. */
static void free_unrecorded(skregions_index *index, skregions_run *output) {
    uint32 leaves =
        output->state == SKREGIONS_MERGING ? skregions_row_pages(output) + output->pages : 0;
    uint32 extents = Min(index->meta.extents,
                         RelationGetNumberOfBlocks(index->relation) / SKREGIONS_EXTENT_PAGES);
    bool *is_used = palloc0(extents);

    for (uint32 position = 0; position < leaves; position++) {
        skregions_place place;

        skregions_locate(index, output, position, &place);
        if (place.block / SKREGIONS_EXTENT_PAGES < extents)
            is_used[place.block / SKREGIONS_EXTENT_PAGES] = true;
    }
    for (uint32 extent = 0; extent < extents; extent++)
        if (!is_used[extent] &&
            skregions_owner_of(index, extent * SKREGIONS_EXTENT_PAGES) == output->id)
            skregions_free_extent(index, extent * SKREGIONS_EXTENT_PAGES);
    output->has_unrecorded_extents = false;
}

static void take_step(skregions_index *index, const skregions_run *output, uint32 pages) {
    skregions_part *parts;
    int count = skregions_find_parts(index, output, &parts);

    if (parts[0].run.has_unrecorded_extents)
        free_unrecorded(index, &parts[0].run);
    if (parts[0].run.rows > 0)
        skregions_write_step(index, parts, count, pages);
    record_step(index, parts, count);
}

void skregions_continue_merge(skregions_index *index, uint32 output, uint32 pages) {
    MemoryContext step =
        AllocSetContextCreate(CurrentMemoryContext, "skregions merge", ALLOCSET_DEFAULT_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(step);

    /* A step is short. Under a tight timeout, one that could be cancelled might never be done. */
    HOLD_INTERRUPTS();
    take_step(index, skregions_find_run(index, output), pages);
    RESUME_INTERRUPTS();
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(step);
}
