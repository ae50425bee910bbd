/* A scan within a radius, through the bit slices. */
#include "skgraph/search/slice_scan.h"

#include <math.h>

#include "miscadmin.h"

#include "skgraph/storage/slice_groups.h"
#include "skgraph/storage/slots.h"

#define FETCHED_BETWEEN ((RBIR_MOST_FETCHED - RBIR_FETCHED_BY_TALLY) / 4)

void skgraph_begin_slice_scan(skgraph_slice_scan *scan, skgraph_index *index,
                              const skgraph_query *query) {
    const skgraph_key *narrowest = &query->keys[0];
    const skgraph_layout *layout = narrowest->layout;

    for (int i = 1; i < query->key_count; i++)
        if (query->keys[i].radius < narrowest->radius)
            narrowest = &query->keys[i];
    skgraph_read_meta(index);
    scan->query = query;
    scan->group =
        narrowest->radius < 0 ? SKGRAPH_NO_SLICE_GROUP : skgraph_first_scanned_group(index, layout);
    rbir_prepare_slice_queries(narrowest->signature, layout->slice_pages,
                               (int)(fmax(0, fmin(narrowest->radius, 1)) * layout->scheme->bits),
                               scan->parts);
    scan->pages_read = layout->slice_pages;
}

/* The rows of one signature page lie next to each other, and share its lock. */
static int match_rows(const skgraph_slice_scan *scan, skgraph_index *index,
                      const skgraph_slice_header *first, const rbir_slice near,
                      skgraph_match *matches) {
    const skgraph_layout *layout = scan->query->keys[0].layout;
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

/* The page that is likely to be read at this count, from the first of the current group. */
static inline int page_at(const skgraph_slice_scan *scan, int count) {
    return count < scan->pages_read ? count : (count - scan->pages_read) % scan->pages_read;
}

static const uint8 *prefetch_slice_page(const skgraph_slice_scan *scan, const skgraph_index *index,
                                        const skgraph_slice_header *first, int count) {
    BlockNumber group = count < scan->pages_read ? first->group : first->previous;

    /* The processor looks up the address of each half of a page apart. */
    return skgraph_prefetch(index, group + page_at(scan, count), BLCKSZ / 2, 1);
}

/* Reads pages until no row is left. Says whether any is, and copies the first page's header. */
static bool tally_group(skgraph_slice_scan *scan, skgraph_index *index, skgraph_slice_header *first,
                        rbir_tally *tally) {
    const skgraph_layout *layout = scan->query->keys[0].layout;
    bool is_any_near;
    int number = 0;

    do {
        Buffer buffer =
            skgraph_lock_slice_page(index, layout, scan->group, number, BUFFER_LOCK_SHARE);
        const skgraph_slice_page *page = rbir_page(buffer);
        const uint8 *upcoming = prefetch_slice_page(scan, index, &page->start, number + 1);
        rbir_fetcher next = {&(upcoming ? (const skgraph_slice_page *)upcoming : page)->slices,
                             scan->parts[page_at(scan, number + 1)].offsets};

        if (number == 0)
            *first = page->start;
        rbir_fetch_slices(&next, FETCHED_BETWEEN);
        is_any_near = RBIR_KERNEL(rbir_tally_slices)(&scan->parts[number], number == 0,
                                                     &page->slices, &next, tally);
        rbir_fetch_slices(&next, FETCHED_BETWEEN);
        LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
        rbir_fetch_slices(&next, FETCHED_BETWEEN);
        ReleaseBuffer(buffer);
        rbir_fetch_slices(&next, FETCHED_BETWEEN);
        prefetch_slice_page(scan, index, first, number + 2);
    } while (++number < layout->slice_pages && is_any_near);
    scan->pages_read = number;
    return is_any_near;
}

int skgraph_scan_slice_group(skgraph_slice_scan *scan, skgraph_index *index,
                             skgraph_match *matches) {
    skgraph_slice_header first;
    rbir_tally tally;
    int found = 0;

    CHECK_FOR_INTERRUPTS();
    if (tally_group(scan, index, &first, &tally))
        found = match_rows(scan, index, &first, tally.near, matches);
    scan->group = first.previous;
    return found;
}
