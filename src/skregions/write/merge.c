/* Merges runs into one, a step at a time. */
#include "skregions/write/merge.h"

#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"

#include "skregions/storage/list.h"
#include "skregions/storage/reader.h"
#include "skregions/storage/space.h"
#include "skregions/write/batch.h"

#define NO_NUMBER PG_UINT32_MAX
#define MISCOUNTED "a run's rows are miscounted"

typedef struct input {
    skregions_source source;
    skregions_index *index;
    skregions_run run;
    uint32 first_row; /* in the output */
    uint32 *numbers;  /* of each row in the output; NULL if no row is dropped */
    uint32 next_page;
    skregions_posting postings[SKREGIONS_POSTINGS]; /* of the page before that, renumbered */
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
    skregions_run *output = skregions_add_run(index, SKREGIONS_UNFINISHED);

    for (int i = 0; i < count; i++) {
        skregions_run *run = skregions_find_run(index, inputs[i]);

        if (run->state == SKREGIONS_OPEN_LIST)
            run->state = SKREGIONS_FULL_LIST;
        run->target = output->id;
        run->dropped_rows = run->dead_rows;
        output->rows += run->rows - run->dropped_rows;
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

static void number_rows(input *from) {
    uint32 next = from->first_row;
    skregions_row_reader rows;

    from->numbers = palloc(from->run.rows * sizeof(uint32));
    skregions_begin_rows(&rows, from->index, &from->run);
    for (uint32 row = 0; row < from->run.rows; row++)
        from->numbers[row] =
            skregions_is_dropped(skregions_read_row(&rows, row)) ? NO_NUMBER : next++;
    if (next - from->first_row != from->run.rows - from->run.dropped_rows)
        rbir_report_damage(from->index->relation, from->run.first, MISCOUNTED);
}

static bool read_next_page(skregions_source *source) {
    input *from = (input *)source;
    PGAlignedBlock copy;
    skregions_posting_page *page = (skregions_posting_page *)copy.data;
    skregions_posting *end = from->postings;

    if (from->next_page >= from->run.pages || from->run.dropped_rows == from->run.rows)
        return false;
    skregions_read_postings(from->index, &from->run, from->next_page++, page);
    for (uint32 at = 0; at < page->header.count; at++) {
        *end = skregions_posting_at(page, (int)at);
        if (end->row >= from->run.rows)
            rbir_report_damage(from->index->relation, from->run.first, MISCOUNTED);
        end->row = from->numbers ? from->numbers[end->row] : from->first_row + end->row;
        end += end->row != NO_NUMBER;
    }
    source->next = from->postings;
    source->end = end;
    return true;
}

/* The same rows are dropped in every step, so a count of postings marks a place on a page. */
static void resume_input(input *from) {
    if (from->run.dropped_rows > 0)
        number_rows(from);
    from->source.refill = read_next_page;
    from->next_page = from->run.merged_pages;
    if (read_next_page(&from->source))
        from->source.next += Min(from->run.merged_on_page, from->source.end - from->source.next);
}

static void note_place(const input *from, skregions_run *run) {
    if (!from->source.next)
        return;
    run->merged_pages = from->next_page - 1;
    run->merged_on_page = from->source.next - from->postings;
}

static void copy_rows(const input *from, skregions_writer *writer) {
    skregions_row_reader rows;

    skregions_begin_rows(&rows, from->index, &from->run);
    for (uint32 row = 0; row < from->run.rows; row++) {
        ItemPointerData tid = *skregions_read_row(&rows, row);

        if (skregions_is_dropped(&tid))
            continue;
        if (skregions_is_dead(&tid))
            ItemPointerSetBlockNumber(&tid, SKREGIONS_DROPPED_ROW);
        skregions_write_row(writer, &tid);
    }
}

/* Returns whether the merge is complete. */
static bool merge_sorted(input **inputs, int count, skregions_writer *writer, uint32 pages) {
    skregions_source *sources[SKREGIONS_MAX_RUNS];

    for (int i = 0; i < count; i++) {
        resume_input(inputs[i]);
        sources[i] = &inputs[i]->source;
        /* A step that reads a large run's rows should get enough done to be worth it. */
        pages += inputs[i]->numbers ? skregions_row_pages(&inputs[i]->run) / 4 : 0;
    }
    if (!skregions_write_postings(writer, sources, count, pages))
        return false;
    for (int i = 0; i < count; i++)
        copy_rows(inputs[i], writer);
    return true;
}

/* In the order of the meta page, which never changes. Returns their number. */
static int find_inputs(skregions_index *index, const skregions_run *output, input **inputs) {
    uint32 rows = 0;
    int count = 0;

    SKREGIONS_EACH_RUN (run, &index->meta) {
        if (run->target != output->id)
            continue;
        inputs[count] = palloc(sizeof(input));
        *inputs[count++] = (input){.index = index, .run = *run, .first_row = rows};
        rows += run->rows - run->dropped_rows;
        if (run->state != SKREGIONS_SORTED && (run->state != SKREGIONS_FULL_LIST || count > 1))
            rbir_report_damage(index->relation, SKREGIONS_META_BLOCK, "a merge has a wrong input");
    }
    if (count == 0 || rows != output->rows)
        rbir_report_damage(index->relation, SKREGIONS_META_BLOCK, MISCOUNTED);
    return count;
}

static void record_step(skregions_index *index, const skregions_run *output, input **inputs,
                        int count, bool is_complete) {
    Buffer meta = skregions_lock_meta(index, BUFFER_LOCK_EXCLUSIVE);

    *skregions_find_run(index, output->id) = *output;
    for (int i = 0; i < count; i++) {
        if (is_complete)
            skregions_remove_run(index, inputs[i]->run.id);
        else
            note_place(inputs[i], skregions_find_run(index, inputs[i]->run.id));
    }
    if (output->rows == 0)
        skregions_remove_run(index, output->id);
    skregions_save_meta(index, meta);
}

static void take_step(skregions_index *index, skregions_run output, uint32 pages) {
    input *inputs[SKREGIONS_MAX_RUNS];
    int count = find_inputs(index, &output, inputs);
    bool is_complete = true;

    if (output.rows > 0) {
        skregions_writer *writer = skregions_begin_writer(index, &output);

        if (skregions_is_list(&inputs[0]->run))
            sort_list(index, &inputs[0]->run, writer);
        else
            is_complete = merge_sorted(inputs, count, writer, pages);
        output = skregions_end_writer(writer);
        if (is_complete != (output.state == SKREGIONS_SORTED))
            rbir_report_damage(index->relation, SKREGIONS_META_BLOCK, MISCOUNTED);
    }
    record_step(index, &output, inputs, count, is_complete);
}

void skregions_continue_merge(skregions_index *index, uint32 output, uint32 pages) {
    MemoryContext step =
        AllocSetContextCreate(CurrentMemoryContext, "skregions merge", ALLOCSET_DEFAULT_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(step);

    /* A step is short. Under a tight timeout, one that could be cancelled might never be done. */
    HOLD_INTERRUPTS();
    take_step(index, *skregions_find_run(index, output), pages);
    RESUME_INTERRUPTS();
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(step);
}
