/* Writes a sorted run: its rows, then its postings in order. */
#include "skregions/write/writer.h"

#include "lib/binaryheap.h"
#include "port/pg_bitutils.h"

#include "skregions/storage/reader.h"
#include "skregions/storage/space.h"

struct skregions_writer {
    union {
        PGAlignedBlock block;
        skregions_header header;
        skregions_directory_page links;
        skregions_posting_page postings;
        skregions_row_page rows;
    } root, directory, leaf;
    skregions_index *index;
    skregions_run run;
    uint32 linked; /* posting and row pages */

    uint32 last_word;
};

static void begin_page(const skregions_writer *writer, void *page, skregions_page_kind kind,
                       uint32 position) {
    skregions_format_page(page, (skregions_place){kind, writer->run.id, position, 0});
}

static BlockNumber take_block(skregions_writer *writer) {
    return skregions_take_block(writer->index, InvalidBuffer, &writer->run);
}

/* The two pages may hold links from after the last pause, which are cut off. */
static void resume_directory(skregions_writer *writer) {
    uint32 last = (writer->linked - 1) / SKREGIONS_LINKS;

    skregions_copy_page(writer->index, skregions_root_place(&writer->run), &writer->root);
    skregions_copy_page(
        writer->index,
        skregions_follow_link(writer->index, &writer->run, &writer->root.links, last),
        &writer->directory);
    skregions_set_count(&writer->root, last + 1);
    skregions_set_count(&writer->directory, writer->linked - last * SKREGIONS_LINKS);
}

skregions_writer *skregions_begin_writer(skregions_index *index, const skregions_run *run) {
    skregions_writer *writer = palloc0(sizeof(skregions_writer));

    writer->index = index;
    writer->run = *run;
    writer->run.state = SKREGIONS_MERGING;
    if (run->state == SKREGIONS_MERGING) {
        writer->linked = skregions_row_pages(run) + run->pages;
        resume_directory(writer);
    } else {
        writer->run.first = take_block(writer);
        begin_page(writer, &writer->root, SKREGIONS_ROOT_PAGE, 0);
    }
    return writer;
}

static void write_directory(skregions_writer *writer) {
    const skregions_directory_page *root = &writer->root.links;

    if (root->header.count > 0)
        skregions_write_page(writer->index, root->links[root->header.count - 1].block,
                             &writer->directory);
}

static void write_leaf(skregions_writer *writer) {
    skregions_directory_page *root = &writer->root.links, *directory = &writer->directory.links;
    uint32 number = writer->linked / SKREGIONS_LINKS, slot = writer->linked % SKREGIONS_LINKS;
    skregions_link link = {0, InvalidBlockNumber};

    if (writer->leaf.header.count == 0)
        return;
    if (number >= SKREGIONS_LINKS)
        rbir_report_damage(writer->index->relation, SKREGIONS_META_BLOCK,
                           "a run outgrows its count");
    if (slot == 0) {
        write_directory(writer);
        begin_page(writer, directory, SKREGIONS_DIRECTORY_PAGE, number);
        root->links[number].block = take_block(writer);
        skregions_set_count(root, number + 1);
    }
    if (writer->leaf.header.kind == SKREGIONS_POSTING_PAGE) {
        link.last_word = writer->last_word;
        writer->run.postings += writer->leaf.header.count;
        writer->run.pages++;
    }
    link.block = take_block(writer);
    skregions_set_count(&writer->leaf, writer->leaf.header.count);
    skregions_write_page(writer->index, link.block, &writer->leaf);
    writer->leaf.header.count = 0;

    directory->links[slot] = link;
    skregions_set_count(directory, slot + 1);
    root->links[number].last_word = link.last_word;
    writer->linked++;
}

/* False if the page has no room for it. */
static inline bool add_posting(skregions_writer *writer, const skregions_posting *posting) {
    skregions_posting_page *page = &writer->leaf.postings;
    uint32 at = page->header.count;
    uint64 key;

    if (at == 0) {
        begin_page(writer, page, SKREGIONS_POSTING_PAGE, writer->linked);
        page->first_word = posting->word;
        page->row_bits = pg_ceil_log2_32(writer->run.rows);
    }
    key = skregions_first_key(page, posting->word) | posting->row;
    if (at == SKREGIONS_POSTINGS || key > PG_UINT32_MAX)
        return false;
    page->postings[at] = (rbir_posting){key, posting->pose, posting->signature};
    if (at % SKREGIONS_FENCE_STRIDE == 0)
        page->fences[at / SKREGIONS_FENCE_STRIDE] = key;
    page->header.count++;
    writer->last_word = posting->word;
    return true;
}

static bool has_posting(skregions_source *source) {
    while (source->next == source->end)
        if (!source->refill || !source->refill(source))
            return false;
    return true;
}

/* The heap holds the number of each source that has a posting left. */
static int compare_sources(Datum a, Datum b, void *sources) {
    uint32 a_word = ((skregions_source **)sources)[DatumGetInt32(a)]->next->word;
    uint32 b_word = ((skregions_source **)sources)[DatumGetInt32(b)]->next->word;

    if (a_word != b_word)
        return a_word < b_word ? 1 : -1;
    return DatumGetInt32(b) - DatumGetInt32(a);
}

bool skregions_write_postings(skregions_writer *writer, skregions_source **sources, int count,
                              uint32 pages) {
    binaryheap *heap = binaryheap_allocate(Max(count, 1), compare_sources, sources);
    bool is_paused = false;

    write_leaf(writer);
    for (int i = 0; i < count && !is_paused; i++) {
        if (has_posting(sources[i]))
            binaryheap_add(heap, Int32GetDatum(i));
        is_paused = sources[i]->is_paused;
    }
    while (!binaryheap_empty(heap) && pages > 0 && !is_paused) {
        Datum first = binaryheap_first(heap);
        skregions_source *source = sources[DatumGetInt32(first)];
        uint32 word = source->next->word;

        if (!add_posting(writer, source->next)) {
            write_leaf(writer);
            pages--;
        } else if (source->next++, !has_posting(source)) {
            binaryheap_remove_first(heap);
            is_paused = source->is_paused;
        } else if (source->next->word != word && heap->bh_size > 1) {
            binaryheap_replace_first(heap, first);
        }
    }
    write_leaf(writer);
    if (binaryheap_empty(heap) && !is_paused)
        writer->run.state = SKREGIONS_SORTED;
    binaryheap_free(heap);
    return writer->run.state == SKREGIONS_SORTED;
}

void skregions_write_row(skregions_writer *writer, const ItemPointerData *tid) {
    skregions_row_page *page = &writer->leaf.rows;

    if (page->header.count == 0)
        begin_page(writer, page, SKREGIONS_ROW_PAGE, writer->linked);
    page->tids[page->header.count++] = *tid;
    if (page->header.count == SKREGIONS_ROWS)
        write_leaf(writer);
}

uint32 skregions_written_postings(const skregions_writer *writer) {
    return writer->run.postings;
}

skregions_run skregions_end_writer(skregions_writer *writer) {
    skregions_run run;

    write_directory(writer);
    skregions_write_page(writer->index, writer->run.first, &writer->root);
    run = writer->run;
    pfree(writer);
    return run;
}
