/* Writing and scanning slabs. */
#include "skgraph/storage/slice_groups.h"

#include <math.h>

#include "miscadmin.h"

#include "skgraph/storage/recent.h"
#include "skgraph/storage/slots.h"

#define NOT_MIRRORED "a slab and a signature page disagree"
#define FETCHED_BETWEEN ((RBIR_MOST_FETCHED - RBIR_FETCHED_BY_TALLY) / 4)

Buffer skgraph_lock_sheet(skgraph_index *index, const skgraph_layout *layout, BlockNumber slab,
                          int number, int mode) {
    Buffer buffer = skgraph_lock(index, slab + number, mode, SKGRAPH_SHEET_PAGE, layout->number);
    const skgraph_sheet_header *page = rbir_page(buffer);

    /* The file only grows, so links that lead forward would be a cycle. */
    if (page->slab != slab || page->previous >= slab)
        skgraph_report_damage(index, slab + number, "the page is out of place among the slabs");
    return buffer;
}

Buffer skgraph_lock_mirrored(skgraph_index *index, const skgraph_layout *layout,
                             const skgraph_sheet_header *first, int place) {
    BlockNumber block = first->mirrored[place];
    Buffer buffer =
        skgraph_lock(index, block, BUFFER_LOCK_SHARE, SKGRAPH_SIGNATURE_PAGE, layout->number);
    const skgraph_signature_page *page = rbir_page(buffer);

    if (page->slab != first->slab || page->place != place)
        skgraph_report_damage(index, block, NOT_MIRRORED);
    return buffer;
}

/* Adds a slab after this one, unless another backend has. */
static void add_slab(skgraph_index *index, const skgraph_layout *layout, BlockNumber previous) {
    Buffer buffer = skgraph_lock_meta(index, BUFFER_LOCK_EXCLUSIVE);
    rbir_change change;
    PGAlignedBlock blank;
    skgraph_sheet_header *page = (skgraph_sheet_header *)blank.data;
    BlockNumber slab;

    if (index->meta.last_slab[layout->number] != previous) {
        UnlockReleaseBuffer(buffer);
        return;
    }
    skgraph_format_page(page, SKGRAPH_SHEET_PAGE, layout->number, BLCKSZ);
    page->previous = previous;
    page->slab = slab = skgraph_begin_extent(index);
    skgraph_finish_extent(index, page, RBIR_SHEETS);

    change = skgraph_begin_change(index);
    ((skgraph_meta_page *)rbir_change_page(&change, buffer))->last_slab[layout->number] = slab;
    rbir_finish_change(&change);
}

Buffer skgraph_lock_open_slab(skgraph_index *index, const skgraph_layout *layout) {
    for (;;) {
        BlockNumber slab;

        skgraph_read_meta(index);
        slab = index->meta.last_slab[layout->number];
        if (slab != SKGRAPH_NO_SLAB) {
            Buffer buffer = skgraph_lock_sheet(index, layout, slab, 0, BUFFER_LOCK_EXCLUSIVE);

            if (((const skgraph_header *)rbir_page(buffer))->count < SKGRAPH_MIRRORED_PAGES)
                return buffer;
            UnlockReleaseBuffer(buffer);
        }
        add_slab(index, layout, slab);
    }
}

void skgraph_mirror_slot(skgraph_index *index, const skgraph_layout *layout, Buffer buffer,
                         int slot, const uint8 *signature) {
    const skgraph_signature_page *slots = rbir_page(buffer);
    BlockNumber block = BufferGetBlockNumber(buffer);
    rbir_change change = skgraph_begin_change(index);

    for (int number = 0; number < RBIR_SHEETS; number++) {
        skgraph_sheet_page *page = rbir_change_page(
            &change, skgraph_lock_sheet(index, layout, slots->slab, number, BUFFER_LOCK_EXCLUSIVE));

        if (number == 0 && (slots->place >= page->start.header.count ||
                            page->start.mirrored[slots->place] != block))
            skgraph_report_damage(index, block, NOT_MIRRORED);
        rbir_put_in_sheet(&page->sheet, number, slots->place * layout->slots + slot, signature);
    }
    rbir_finish_change(&change);
}

void skgraph_begin_slab_scan(skgraph_slab_scan *scan, skgraph_index *index,
                             const skgraph_query *query) {
    const skgraph_probe *narrowest = &query->probes[0];
    const skgraph_layout *layout = narrowest->layout;

    for (int i = 1; i < query->probe_count; i++)
        if (query->probes[i].radius < narrowest->radius)
            narrowest = &query->probes[i];
    scan->query = query;
    scan->slab = narrowest->radius < 0 ? SKGRAPH_NO_SLAB : index->meta.last_slab[layout->number];
    rbir_probe_sheets(narrowest->signature,
                      (int)(fmax(0, fmin(narrowest->radius, 1)) * layout->scheme->bits),
                      scan->probes);
    scan->sheets_read = RBIR_SHEETS;
}

/* The rows of one signature page lie next to each other, and share its lock. */
static int match_rows(const skgraph_slab_scan *scan, skgraph_index *index,
                      const skgraph_sheet_header *first, const rbir_slice near,
                      skgraph_match *matches) {
    const skgraph_layout *layout = scan->query->probes[0].layout;
    int end = (int)first->header.count * layout->slots;
    int found = 0;

    for (int row = rbir_next_in_slice(near, 0); row < end;) {
        int place = row / layout->slots;
        Buffer buffer = skgraph_lock_mirrored(index, layout, first, place);

        for (; row < (place + 1) * layout->slots; row = rbir_next_in_slice(near, row + 1)) {
            const skgraph_slot *slot =
                skgraph_used_slot(rbir_page(buffer), layout, row - place * layout->slots);

            if (slot &&
                skgraph_is_match(scan->query, slot->signature, &matches[found].hit.distance))
                matches[found++].hit.tid = slot->tid;
        }
        UnlockReleaseBuffer(buffer);
    }
    return found;
}

/* The sheet that is likely to be read at this count, from the first of the current slab. */
static inline int sheet_at(const skgraph_slab_scan *scan, int count) {
    return count < scan->sheets_read ? count : (count - scan->sheets_read) % RBIR_SHEETS;
}

static const uint8 *prefetch_sheet(const skgraph_slab_scan *scan, const skgraph_index *index,
                                   const skgraph_sheet_header *first, int count) {
    BlockNumber slab = count < scan->sheets_read ? first->slab : first->previous;

    /* The processor looks up the address of each half of a page apart. */
    return skgraph_prefetch(index, slab + sheet_at(scan, count), BLCKSZ / 2, 1);
}

/* Reads sheets until no row is left. Says whether any is, and copies the first page's header. */
static bool tally_slab(skgraph_slab_scan *scan, skgraph_index *index, skgraph_sheet_header *first,
                       rbir_tally *tally) {
    const skgraph_layout *layout = scan->query->probes[0].layout;
    bool is_any_near = true;
    int number = 0;

    for (; number < RBIR_SHEETS && is_any_near; number++) {
        Buffer buffer = skgraph_lock_sheet(index, layout, scan->slab, number, BUFFER_LOCK_SHARE);
        const skgraph_sheet_page *page = rbir_page(buffer);
        const uint8 *upcoming = prefetch_sheet(scan, index, &page->start, number + 1);
        rbir_fetcher next = {&(upcoming ? (const skgraph_sheet_page *)upcoming : page)->sheet,
                             scan->probes[sheet_at(scan, number + 1)].offsets};

        if (number == 0)
            *first = page->start;
        rbir_fetch_slices(&next, FETCHED_BETWEEN);
        is_any_near = RBIR_KERNEL(rbir_tally_sheet)(&scan->probes[number], number == 0,
                                                    &page->sheet, &next, tally);
        rbir_fetch_slices(&next, FETCHED_BETWEEN);
        LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
        rbir_fetch_slices(&next, FETCHED_BETWEEN);
        ReleaseBuffer(buffer);
        rbir_fetch_slices(&next, FETCHED_BETWEEN);
        prefetch_sheet(scan, index, first, number + 2);
    }
    scan->sheets_read = number;
    return is_any_near;
}

int skgraph_scan_slab(skgraph_slab_scan *scan, skgraph_index *index, skgraph_match *matches) {
    skgraph_sheet_header first;
    rbir_tally tally;
    int found = 0;

    CHECK_FOR_INTERRUPTS();
    if (tally_slab(scan, index, &first, &tally))
        found = match_rows(scan, index, &first, tally.near, matches);
    scan->slab = first.previous;
    return found;
}
