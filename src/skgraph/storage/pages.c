/* Reading, checking and changing pages. */
#include "skgraph/storage/pages.h"

#include "storage/lmgr.h"

#include "skgraph/storage/recent.h"

#define WRONG_KIND "the page is of a wrong kind"

/*
 * Like a B-tree's leaves, a build's pages start with room, so that new rows lie beside their like.
 * A scan of slice groups would pay for free slots, so a sliced scheme has all its room in sketch
 * pages.
 */
#define FILL_PERCENT 88
#define SLICED_FILL_PERCENT 75

/* About what memory delivers while one buffer is released and the next is locked. */
#define LATE_HEAD_BYTES (14 * SKGRAPH_CACHE_LINE)

static skgraph_layout layouts[SKGRAPH_SCHEMES];

static skgraph_layout plan_layout(int number) {
    skgraph_layout layout = {.number = number, .scheme = rbir_scheme_by_number(number)};
    int room = BLCKSZ - sizeof(skgraph_sketch_page) - SKGRAPH_CACHE_LINE;

    if (layout.scheme) {
        layout.sketcher = rbir_sketcher_of(layout.scheme);
        layout.needs_solver = number == RBIR_SCHEME_PAPER || number == RBIR_SCHEME_COLOR;
        layout.is_sliced = layout.sketcher->counts_bits && BLCKSZ >= sizeof(skgraph_slice_page);
        layout.head_bytes = layout.sketcher->head_bytes;
        layout.tail_bytes = layout.sketcher->tail_bytes;
        layout.signature_bytes = layout.scheme->bytes;
    }
    layout.sketch_bytes = layout.head_bytes + layout.tail_bytes;
    layout.box_bytes = Min(layout.head_bytes, SKGRAPH_BOX_BYTES);
    layout.capacity =
        Min((room - layout.signature_bytes) / (layout.sketch_bytes + (int)sizeof(skgraph_row)),
            RBIR_MAX_SKETCH_RUN);
    layout.tails_at =
        (int)TYPEALIGN(SKGRAPH_CACHE_LINE,
                       sizeof(skgraph_sketch_page) + (size_t)layout.capacity * layout.head_bytes);
    layout.late_heads_at = Max((int)sizeof(skgraph_sketch_page), layout.tails_at - LATE_HEAD_BYTES);
    layout.rows_at = layout.tails_at + layout.capacity * layout.tail_bytes;
    layout.center_at = layout.rows_at + layout.capacity * (int)sizeof(skgraph_row);
    layout.slot_bytes = (int)SHORTALIGN(sizeof(ItemPointerData) + layout.signature_bytes);
    layout.slots = (int)(BLCKSZ - sizeof(skgraph_signature_page)) / layout.slot_bytes;
    if (layout.is_sliced)
        layout.slots = Min(layout.slots, RBIR_SLICE_ROWS / SKGRAPH_MIRRORED_PAGES);
    layout.built_rows =
        layout.capacity * (layout.is_sliced ? SLICED_FILL_PERCENT : FILL_PERCENT) / 100;
    layout.built_slots = layout.is_sliced ? layout.slots : layout.slots * FILL_PERCENT / 100;
    return layout;
}

void skgraph_plan_layouts(void) {
    for (int number = 0; number < SKGRAPH_SCHEMES; number++)
        layouts[number] = plan_layout(number);
}

const skgraph_layout *skgraph_layout_of(int scheme_number) {
    return &layouts[scheme_number];
}

double skgraph_theta(const skgraph_index *index, const skgraph_layout *layout) {
    /* A tenth of the median distance between photos, which the default k then spans. */
    static const double defaults[SKGRAPH_SCHEMES] = {
        [SKGRAPH_NULL_SCHEME] = 1, [RBIR_SCHEME_PAPER] = 4.5, [RBIR_SCHEME_PHOTO] = 0.033,
        [RBIR_SCHEME_COPY] = 0.05, [RBIR_SCHEME_COLOR] = 4,
    };

    return index->meta.theta > 0 ? index->meta.theta : defaults[layout->number];
}

void skgraph_report_damage(const skgraph_index *index, BlockNumber block, const char *fault) {
    rbir_report_damage(index->relation, block, fault);
}

Buffer skgraph_pin(skgraph_index *index, BlockNumber block) {
    if (unlikely(block >= index->blocks)) {
        index->blocks = RelationGetNumberOfBlocks(index->relation);
        if (block >= index->blocks)
            skgraph_report_damage(index, block, "it is pointed to, but lies past the end");
    }
    if (!index->strategy)
        return skgraph_pin_recent(index, block);
    return ReadBufferExtended(index->relation, MAIN_FORKNUM, block, RBM_NORMAL, index->strategy);
}

/* Whether the items fit, and pd_lower, which generic WAL trusts, covers them. */
static bool holds_its_items(const skgraph_header *header) {
    const skgraph_layout *layout = &layouts[header->scheme];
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
    if (unlikely(!holds_its_items(header)))
        skgraph_report_damage(index, BufferGetBlockNumber(buffer),
                              "the page's size and its count of items disagree");
}

Buffer skgraph_lock(skgraph_index *index, BlockNumber block, int mode, skgraph_page_kind kind,
                    int scheme_number) {
    Buffer buffer = skgraph_pin(index, block);

    /*
     * A damaged link could make a writer wait for a page that it holds. Kinds never change, so it
     * may look first. A reader may not: replay zeroes a page that it is about to restore.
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
    rbir_check_format_version(index->relation, meta->version, SKGRAPH_VERSION);
    if (meta->extent_count > SKGRAPH_MAX_EXTENTS || meta->clustering > SKGRAPH_ALGORITHM_1)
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
    index->strategy = NULL;
    index->is_building = false;
    index->blocks = 0;
    skgraph_read_meta(index);
}

Buffer skgraph_new_page(skgraph_index *index) {
    Buffer buffer = rbir_new_page(index->relation);

    index->blocks = BufferGetBlockNumber(buffer) + 1;
    return buffer;
}

/* The lock keeps the pages adjacent. Its holder may take it again. */
BlockNumber skgraph_begin_extent(skgraph_index *index) {
    LockRelationForExtension(index->relation, ExclusiveLock);
    return RelationGetNumberOfBlocks(index->relation);
}

/* Every page is logged, so that the file is as long after a crash and on a standby. */
void skgraph_finish_extent(skgraph_index *index, const void *blank, uint32 pages) {
    for (uint32 i = 0; i < pages; i++) {
        rbir_change change = skgraph_begin_change(index);

        memcpy(rbir_change_page(&change, skgraph_new_page(index)), blank, BLCKSZ);
        rbir_finish_change(&change);
    }
    UnlockRelationForExtension(index->relation, ExclusiveLock);
}

void skgraph_format_page(void *page, skgraph_page_kind kind, int scheme_number, size_t used) {
    skgraph_header *header = page;

    PageInit(page, BLCKSZ, 0);
    header->kind = kind;
    header->scheme = scheme_number;
    rbir_set_used(page, used);
}
