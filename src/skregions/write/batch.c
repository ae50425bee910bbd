/* Rows that are gathered and sorted in memory. */
#include "skregions/write/batch.h"

#include "miscadmin.h"

#define DIGIT_BITS (RBIR_WORD_BITS / 2)
#define DIGITS (1 << DIGIT_BITS)
#define PAGES_BETWEEN_INTERRUPTS 256

/* The memory is not touched until it is needed. */
skregions_batch skregions_begin_batch(uint32 capacity) {
    return (skregions_batch){.capacity = capacity,
                             .tids = palloc(capacity * sizeof(ItemPointerData)),
                             .postings = palloc(capacity * sizeof(skregions_posting))};
}

void skregions_add_to_batch(skregions_batch *batch, const ItemPointerData *tid,
                            const rbir_regionset *entries) {
    Assert(batch->count + entries->count <= batch->capacity);
    if (tid)
        batch->tids[batch->rows++] = *tid;
    for (int i = 0; i < entries->count; i++)
        batch->postings[batch->count++] = skregions_posting_of(rbir_regionset_entry(entries, i),
                                                               batch->first_row + batch->rows - 1);
}

static void sort_by_digit(const skregions_posting *from, skregions_posting *to, uint32 count,
                          int shift) {
    uint32 starts[DIGITS + 1] = {0};

    CHECK_FOR_INTERRUPTS();
    for (uint32 i = 0; i < count; i++)
        starts[(from[i].word >> shift) % DIGITS + 1]++;
    for (int digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (uint32 i = 0; i < count; i++)
        to[starts[(from[i].word >> shift) % DIGITS]++] = from[i];
}

/* A radix sort is stable, so each word's rows stay in order. */
void skregions_sort_batch(skregions_batch *batch) {
    skregions_posting *spare = palloc(batch->count * sizeof(skregions_posting));

    sort_by_digit(batch->postings, spare, batch->count, 0);
    sort_by_digit(spare, batch->postings, batch->count, DIGIT_BITS);
    pfree(spare);
}

void skregions_write_batch(skregions_batch *batch, skregions_writer *writer) {
    skregions_source source = {.next = batch->postings, .end = batch->postings + batch->count};
    skregions_source *sources[] = {&source};

    skregions_sort_batch(batch);
    for (uint32 row = 0; row < batch->rows; row++)
        skregions_write_row(writer, &batch->tids[row]);
    while (!skregions_write_postings(writer, sources, 1, PAGES_BETWEEN_INTERRUPTS))
        CHECK_FOR_INTERRUPTS();
}

void skregions_end_batch(skregions_batch *batch) {
    pfree(batch->tids);
    pfree(batch->postings);
}
