/* Writes the next pages of a merge's output. */
#include "skregions/write/step.h"

#include "utils/memutils.h"

#include "skregions/storage/list.h"
#include "skregions/storage/reader.h"
#include "skregions/write/batch.h"

/* Where most rows are dead, reading is the work. */
#define READS_PER_WRITE 4

typedef struct input {
    skregions_source source;
    skregions_index *index;
    const skregions_part *part;
    uint32 *reads_left; /* in this step, for all inputs */
    uint32 next_position;
    /* Of the page before that: the postings that are kept, renumbered, and their places on it. */
    skregions_posting postings[SKREGIONS_POSTINGS];
    uint16 places[SKREGIONS_POSTINGS];
} input;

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
    source->is_paused = (*from->reads_left)-- == 0;
    if (source->is_paused)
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
    bool is_within_page = from->source.next != from->source.end;

    if (from->next_position == skregions_first_unmerged(run))
        return;
    run->merged_pages = from->next_position - is_within_page - skregions_row_pages(run);
    run->merged_on_page = is_within_page ? from->places[from->source.next - from->postings] : 0;
}

static void copy_live_rows(skregions_index *index, const skregions_part *from,
                           skregions_writer *writer) {
    skregions_row_reader rows;

    skregions_begin_rows(&rows, index, &from->run);
    for (uint32 row = 0; row < from->run.rows; row++)
        if (skregions_renumber(index, from, row) != SKREGIONS_DROPPED)
            skregions_write_row(writer, skregions_read_row(&rows, row));
}

static void merge_sorted(skregions_index *index, skregions_part *parts, int count,
                         skregions_writer *writer, uint32 pages) {
    skregions_source *sources[SKREGIONS_MAX_RUNS];
    input *inputs = palloc0(count * sizeof(input));
    uint32 reads_left;

    for (int i = 1; i < count; i++) {
        if (skregions_is_list(&parts[i].run))
            rbir_report_damage(index->relation, SKREGIONS_META_BLOCK, "a merge has a wrong input");
        if (parts[0].run.state == SKREGIONS_PLANNED)
            copy_live_rows(index, &parts[i], writer);
        inputs[i].source.refill = read_next_page;
        inputs[i].index = index;
        inputs[i].reads_left = &reads_left;
        inputs[i].part = &parts[i];
        inputs[i].next_position = skregions_first_unmerged(&parts[i].run);
        sources[i - 1] = &inputs[i].source;
        /* A step that reads a large run's rows should get enough done to be worth it. */
        pages += parts[i].numbers ? skregions_row_pages(&parts[i].run) / 4 : 0;
    }
    reads_left = READS_PER_WRITE * pages + 2 * count;
    skregions_write_postings(writer, sources, count - 1, pages);
    for (int i = 1; i < count; i++)
        note_progress(&inputs[i], &parts[i].run);
}

void skregions_write_step(skregions_index *index, skregions_part *parts, int count, uint32 pages) {
    skregions_writer *writer = skregions_begin_writer(index, &parts[0].run);

    if (count == 2 && skregions_is_list(&parts[1].run))
        sort_list(index, &parts[1].run, writer);
    else
        merge_sorted(index, parts, count, writer, pages);
    parts[0].run = skregions_end_writer(writer);
}
