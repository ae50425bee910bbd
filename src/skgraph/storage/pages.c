/* Reading, checking and changing pages. */
#include "skgraph/storage/pages.h"

#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "executor/instrument.h"
#include "storage/indexfsm.h"
#include "storage/lmgr.h"

#define WRONG_KIND "the page is of a wrong kind"

bool skgraph_may_use_new_format(Relation relation) {
    /* The update brings the filter columns' operator classes. */
    return OidIsValid(GetDefaultOpClass(INT4OID, relation->rd_rel->relam));
}

double skgraph_theta(const skgraph_index *index, const skgraph_layout *layout) {
    if (index->meta.theta > 0)
        return index->meta.theta;
    return layout->scheme ? layout->scheme->theta : 1;
}

void skgraph_report_damage(const skgraph_index *index, BlockNumber block, const char *fault) {
    rbir_report_damage(index->relation, block, fault);
}

Buffer skgraph_pin(skgraph_index *index, BlockNumber block) {
    rbir_require_block(index->relation, &index->blocks, block);
    if (!index->strategy)
        return rbir_pin_recent(index->relation, index->blocks, block);
    return ReadBufferExtended(index->relation, MAIN_FORKNUM, block, RBM_NORMAL, index->strategy);
}

bool skgraph_is_cold(skgraph_index *index) {
    int64 before = index->reads;

    index->reads = pgBufferUsage.shared_blks_read;
    return index->reads != before && effective_io_concurrency > 0;
}

/* Whether the items fit, and pd_lower, which generic WAL trusts, covers them. */
static bool holds_its_items(const skgraph_index *index, const skgraph_header *header) {
    const skgraph_layout *layout = skgraph_layout_of(index, header->scheme);
    const PageHeaderData *standard = (const PageHeaderData *)header;
    size_t count = header->count;

    if (standard->pd_upper != BLCKSZ || standard->pd_lower > BLCKSZ)
        return false;
    switch (header->kind) {
    case SKGRAPH_DIRECTORY_PAGE:
        return standard->pd_lower == sizeof(skgraph_directory_page) + count * sizeof(skgraph_entry);
    case SKGRAPH_SKETCH_PAGE:
        return standard->pd_lower == BLCKSZ && count <= (size_t)layout->capacity;
    case SKGRAPH_SIGNATURE_PAGE:
        return standard->pd_lower == sizeof(skgraph_signature_page) + count * layout->slot_bytes &&
               count <= (size_t)layout->slots;
    case SKGRAPH_SLICE_PAGE:
        return standard->pd_lower == BLCKSZ && count <= SKGRAPH_MIRRORED_PAGES;
    case SKGRAPH_RANGE_PAGE:
        return standard->pd_lower == BLCKSZ && count == 0;
    default:
        return standard->pd_lower >= offsetof(skgraph_meta_page, clustering);
    }
}

void skgraph_check_page(const skgraph_index *index, Buffer buffer, skgraph_page_kind kind,
                        int scheme_number) {
    const skgraph_header *header = rbir_page(buffer);

    if (unlikely(header->kind != kind || header->scheme != scheme_number ||
                 scheme_number >= SKGRAPH_SCHEMES))
        skgraph_report_damage(index, BufferGetBlockNumber(buffer), WRONG_KIND);
    if (unlikely(!holds_its_items(index, header)))
        skgraph_report_damage(index, BufferGetBlockNumber(buffer),
                              "the page's size and its count of items disagree");
}

Buffer skgraph_lock(skgraph_index *index, BlockNumber block, int mode, skgraph_page_kind kind,
                    int scheme_number) {
    Buffer buffer = skgraph_pin(index, block);

    /*
     * A damaged link could make a writer wait for a page that it holds. Its pages keep their kinds,
     * so it may look first. A reader may not: replay zeroes a page that it is about to restore.
     */
    if (mode == BUFFER_LOCK_EXCLUSIVE && ((const skgraph_header *)rbir_page(buffer))->kind != kind)
        skgraph_report_damage(index, block, WRONG_KIND);
    LockBuffer(buffer, mode);
    skgraph_check_page(index, buffer, kind, scheme_number);
    return buffer;
}

Buffer skgraph_lock_meta(skgraph_index *index, int mode) {
    Buffer buffer = skgraph_lock(index, SKGRAPH_META_BLOCK, mode, SKGRAPH_META_PAGE, 0);
    const skgraph_meta_page *meta = rbir_page(buffer);

    if (meta->magic != SKGRAPH_MAGIC)
        skgraph_report_damage(index, SKGRAPH_META_BLOCK, "the magic number is wrong");
    if (meta->version != SKGRAPH_RELEASED_VERSION)
        rbir_check_format_version(index->relation, meta->version, SKGRAPH_VERSION);
    if (meta->extent_count > SKGRAPH_MAX_EXTENTS || meta->clustering > SKGRAPH_ALGORITHM_1 ||
        meta->has_new_sketches > 1)
        skgraph_report_damage(index, SKGRAPH_META_BLOCK, "a field is out of range");
    memcpy(&index->meta, meta,
           offsetof(skgraph_meta_page, extents) + meta->extent_count * sizeof(BlockNumber));
    return buffer;
}

void skgraph_read_meta(skgraph_index *index) {
    UnlockReleaseBuffer(skgraph_lock_meta(index, BUFFER_LOCK_SHARE));
}

void skgraph_open(skgraph_index *index, Relation relation) {
    index->relation = relation;
    index->columns = skgraph_columns_of(relation);
    index->own_slots = InvalidBlockNumber;
    index->next_reserved = index->end_of_reserved = 0;
    index->reads = pgBufferUsage.shared_blks_read;
    index->strategy = NULL;
    index->is_building = false;
    index->blocks = 0;
    /* Any will do to check the meta page. */
    index->layouts = skgraph_layouts[0][0];
    skgraph_read_meta(index);
    index->layouts = skgraph_layouts[index->meta.has_new_sketches][index->columns.filters];
}

static Buffer append_page(skgraph_index *index) {
    Buffer buffer = rbir_new_page(index->relation);

    index->blocks = BufferGetBlockNumber(buffer) + 1;
    return buffer;
}

/*
 * The map is not logged, so the page has the last word. A walk may pass through a freed page for as
 * long as the epoch lasts that freed it.
 */
static bool is_reusable(const skgraph_index *index, const skgraph_sketch_page *page) {
    return page->header.kind == SKGRAPH_SKETCH_PAGE && page->freed_in != 0 &&
           (int32)(skgraph_epoch_of(&index->meta) - page->freed_in) > 0;
}

Buffer skgraph_new_page(skgraph_index *index) {
    BlockNumber block;

    if (index->next_reserved < index->end_of_reserved)
        return ReadBufferExtended(index->relation, MAIN_FORKNUM, index->next_reserved++,
                                  RBM_ZERO_AND_LOCK, NULL);
    while (skgraph_epoch_of(&index->meta) != 0 && (block = GetFreeIndexPage(index->relation)) <
                                                      RelationGetNumberOfBlocks(index->relation)) {
        Buffer buffer = ReadBuffer(index->relation, block);

        /* The caller holds other locks, perhaps this very one. */
        if (ConditionalLockBuffer(buffer)) {
            if (is_reusable(index, rbir_page(buffer)))
                return buffer;
            LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
        }
        ReleaseBuffer(buffer);
    }
    return append_page(index);
}

/* The lock keeps the pages adjacent. Its holder may take it again. */
BlockNumber skgraph_begin_extent(skgraph_index *index) {
    LockRelationForExtension(index->relation, ExclusiveLock);
    return RelationGetNumberOfBlocks(index->relation);
}

/* Every page is logged, so that the file is as long after a crash and on a standby. */
void skgraph_add_to_extent(skgraph_index *index, const void *blank, uint32 pages) {
    for (uint32 i = 0; i < pages; i++) {
        rbir_change change = skgraph_begin_change(index);

        memcpy(rbir_change_page(&change, append_page(index)), blank, BLCKSZ);
        rbir_finish_change(&change);
    }
}

void skgraph_finish_extent(skgraph_index *index) {
    UnlockRelationForExtension(index->relation, ExclusiveLock);
}

void skgraph_format_page(void *page, skgraph_page_kind kind, int scheme_number, size_t used) {
    skgraph_header *header = page;

    PageInit(page, BLCKSZ, 0);
    header->kind = kind;
    header->scheme = scheme_number;
    rbir_set_used(page, used);
}
