/* Merges runs into one, a step at a time. */
#include "skregions/write/merge.h"

#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"

#include "skregions/storage/list.h"
#include "skregions/storage/parts.h"
#include "skregions/storage/reader.h"
#include "skregions/storage/space.h"
#include "skregions/write/batch.h"

/*
 * An input's pages are freed this part of the run behind the merge. So a reader has to start again
 * only if the merge gains that much on it, which can happen only a few times.
 */
#define KEPT_PART 8

typedef struct input {
    skregions_source source;
    skregions_index *index;
    const skregions_part *part;
    uint32 next_position;
    /* Of the page before that: the postings that are kept, renumbered, and their places on it. */
    skregions_posting postings[SKREGIONS_POSTINGS];
    uint16 places[SKREGIONS_POSTINGS];
} input;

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

static void gather_fragment(void *batch, const skregions_fragment *fragment,
                            const rbir_regionset *entries) {
    bool is_new = fragment->row == ((skregions_batch *)batch)->rows;

    skregions_add_to_batch(batch, is_new ? &fragment->tid : NULL, entries);
}

static void sort_list(skregions_index *index, const skregions_run *list, skregions_writer *writer) {
    skregions_batch batch;

    if (list->postings > (uint64)list->pages * BLCKSZ / RBIR_REGION_ENTRY_BYTES ||
        list->pages > MaxAllocSize / 2 / BLCKSZ)
        rbir_report_damage(index->relation, SKREGIONS_META_BLOCK, "a field is out of range");
    batch = skregions_begin_batch(list->postings);
    skregions_read_list(index, list, gather_fragment, &batch);
    skregions_write_batch(&batch, writer);
}

static bool read_next_page(skregions_source *source) {
    input *from = (input *)source;
    const skregions_run *run = &from->part->run;
    PGAlignedBlock copy;
    skregions_posting_page *page = (skregions_posting_page *)copy.data;
    skregions_place place;
    int count = 0;

    if (from->next_position == skregions_row_pages(run) + run->pages || run->dead_rows == run->rows)
        return false;
    skregions_locate(from->index, run, from->next_position++, &place);
    skregions_copy_page(from->index, place, page);
    for (uint32 at = skregions_first_posting(run, page); at < page->header.count; at++) {
        skregions_posting posting = skregions_posting_at(page, (int)at);

        posting.row = skregions_renumber(from->index, from->part, posting.row);
        from->postings[count] = posting;
        from->places[count] = at;
        count += posting.row != SKREGIONS_DROPPED;
    }
    source->next = from->postings;
    source->end = from->postings + count;
    return true;
}

static void note_progress(const input *from, skregions_run *run) {
    bool is_exhausted = from->source.next == from->source.end;

    run->merged_pages =
        is_exhausted ? run->pages : from->next_position - 1 - skregions_row_pages(run);
    run->merged_on_page = is_exhausted ? 0 : from->places[from->source.next - from->postings];
}

static void copy_live_rows(skregions_index *index, const skregions_part *from,
                           skregions_writer *writer) {
    skregions_row_reader rows;

    skregions_begin_rows(&rows, index, &from->run);
    for (uint32 row = 0; row < from->run.rows; row++)
        if (skregions_renumber(index, from, row) != SKREGIONS_DROPPED)
            skregions_write_row(writer, skregions_read_row(&rows, row));
}

/* The first of the parts is the output. Notes each input's progress in its part. */
static void merge_sorted(skregions_index *index, skregions_part *parts, int count,
                         skregions_writer *writer, uint32 pages) {
    skregions_source *sources[SKREGIONS_MAX_RUNS];
    input *inputs = palloc0(count * sizeof(input));

    for (int i = 1; i < count; i++) {
        if (skregions_is_list(&parts[i].run))
            rbir_report_damage(index->relation, SKREGIONS_META_BLOCK, "a merge has a wrong input");
        if (parts[0].run.state == SKREGIONS_PLANNED)
            copy_live_rows(index, &parts[i], writer);
        inputs[i].source.refill = read_next_page;
        inputs[i].index = index;
        inputs[i].part = &parts[i];
        inputs[i].next_position = skregions_first_unmerged(&parts[i].run);
        sources[i - 1] = &inputs[i].source;
        /* A step that reads a large run's rows should get enough done to be worth it. */
        pages += parts[i].numbers ? skregions_row_pages(&parts[i].run) / 4 : 0;
    }
    skregions_write_postings(writer, sources, count - 1, pages);
    for (int i = 1; i < count; i++)
        note_progress(&inputs[i], &parts[i].run);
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

static void take_step(skregions_index *index, const skregions_run *output, uint32 pages) {
    skregions_part *parts;
    int count = skregions_find_parts(index, output, &parts);

    if (parts[0].run.rows > 0) {
        skregions_writer *writer = skregions_begin_writer(index, &parts[0].run);

        if (count == 2 && skregions_is_list(&parts[1].run))
            sort_list(index, &parts[1].run, writer);
        else
            merge_sorted(index, parts, count, writer, pages);
        parts[0].run = skregions_end_writer(writer);
    }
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
