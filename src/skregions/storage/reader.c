/* Finds and reads the pages of a sorted run. */
#include "skregions/storage/reader.h"

#include "miscadmin.h"

#define MISSING_PAGE "a page is missing from the directory"

skregions_place skregions_follow_link(const skregions_index *index, const skregions_run *run,
                                      const skregions_directory_page *page, uint32 slot) {
    skregions_place place = {.run = run->id,
                             .position = page->header.position * SKREGIONS_LINKS + slot};

    if (slot >= page->header.count)
        rbir_report_damage(index->relation, run->first, MISSING_PAGE);
    place.kind = page->header.kind == SKREGIONS_ROOT_PAGE    ? SKREGIONS_DIRECTORY_PAGE
                 : place.position < skregions_row_pages(run) ? SKREGIONS_ROW_PAGE
                                                             : SKREGIONS_POSTING_PAGE;
    place.block = page->links[slot].block;
    return place;
}

bool skregions_locate(skregions_index *index, const skregions_run *run, uint32 position,
                      skregions_place *place) {
    const uint32 slots[] = {position / SKREGIONS_LINKS, position % SKREGIONS_LINKS};

    *place = skregions_root_place(run);
    for (size_t level = 0; level < lengthof(slots); level++) {
        Buffer buffer = skregions_lock_to_read(index, *place);

        if (!BufferIsValid(buffer))
            return false;
        *place = skregions_follow_link(index, run, rbir_page(buffer), slots[level]);
        UnlockReleaseBuffer(buffer);
    }
    return true;
}

/* The directory of a merge's output may already link pages that its description does not count. */
skregions_slots skregions_posting_slots(const skregions_index *index, const skregions_run *run,
                                        const skregions_directory_page *page) {
    uint32 first = skregions_first_unmerged(run), end = skregions_row_pages(run) + run->pages;
    uint32 start = page->header.position * SKREGIONS_LINKS;
    skregions_slots slots;

    if (first == end)
        return (skregions_slots){0, 0};
    if (page->header.kind == SKREGIONS_ROOT_PAGE)
        slots = (skregions_slots){first / SKREGIONS_LINKS, (end - 1) / SKREGIONS_LINKS + 1};
    else
        slots = (skregions_slots){Max(first, start) - start, Min(end - start, SKREGIONS_LINKS)};
    if (slots.end > page->header.count)
        rbir_report_damage(index->relation, run->first, MISSING_PAGE);
    return slots;
}

void skregions_begin_rows(skregions_row_reader *reader, skregions_index *index,
                          const skregions_run *run) {
    reader->index = index;
    reader->run = run;
    reader->place = (skregions_place){.run = SKREGIONS_NO_RUN};
}

ItemPointer skregions_read_row(skregions_row_reader *reader, uint32 row) {
    const skregions_run *run = reader->run;
    uint32 position = row / SKREGIONS_ROWS;

    if (reader->place.run == SKREGIONS_NO_RUN || reader->place.position != position) {
        CHECK_FOR_INTERRUPTS();
        if (!skregions_locate(reader->index, run, position, &reader->place) ||
            !skregions_copy_page(reader->index, reader->place, &reader->copy))
            return NULL;
    }
    if (row % SKREGIONS_ROWS >= reader->copy.page.header.count)
        rbir_report_damage(reader->index->relation, reader->place.block, "the page lacks a row");
    return &reader->copy.page.tids[row % SKREGIONS_ROWS];
}
