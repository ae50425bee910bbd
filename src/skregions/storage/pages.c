/* Reading, checking and writing pages. */
#include "skregions/storage/pages.h"

#include "access/xloginsert.h"
#include "miscadmin.h"

#include "index/recent.h"

#define WRONG_PAGE "the page is not the one that is pointed to"

static const skregions_place meta_place = {SKREGIONS_META_PAGE, SKREGIONS_NO_RUN, 0,
                                           SKREGIONS_META_BLOCK};

static uint64 used_bytes(skregions_page_kind kind, uint64 count) {
    switch (kind) {
    case SKREGIONS_META_PAGE:
        return offsetof(skregions_meta_page, runs) + count * sizeof(skregions_run);
    case SKREGIONS_MAP_PAGE:
        return offsetof(skregions_map_page, owners) + count * sizeof(uint32);
    case SKREGIONS_LIST_PAGE:
        return offsetof(skregions_list_page, fragments) + count;
    case SKREGIONS_POSTING_PAGE:
        return offsetof(skregions_posting_page, postings) + count * sizeof(rbir_posting);
    case SKREGIONS_ROW_PAGE:
        return offsetof(skregions_row_page, tids) + count * sizeof(ItemPointerData);
    default:
        return offsetof(skregions_directory_page, links) + count * sizeof(skregions_link);
    }
}

void skregions_set_count(void *page, uint32 count) {
    skregions_header *header = page;

    header->count = count;
    rbir_set_used(page, used_bytes(header->kind, count));
}

void skregions_format_page(void *page, skregions_place place) {
    skregions_header *header = page;

    PageInit(page, BLCKSZ, 0);
    header->kind = place.kind;
    header->run = place.run;
    header->position = place.position;
    skregions_set_count(page, 0);
}

static bool is_at(const skregions_header *header, skregions_place place) {
    return header->kind == place.kind && header->run == place.run &&
           header->position == place.position;
}

static void check_size(const skregions_index *index, Buffer buffer) {
    const skregions_header *header = rbir_page(buffer);
    const PageHeaderData *standard = rbir_page(buffer);

    if (unlikely(standard->pd_upper != BLCKSZ || standard->pd_lower > BLCKSZ ||
                 standard->pd_lower != used_bytes(header->kind, header->count)))
        rbir_report_damage(index->relation, BufferGetBlockNumber(buffer),
                           "the page's size and its count of items disagree");
    if (header->kind == SKREGIONS_POSTING_PAGE &&
        unlikely(((const skregions_posting_page *)header)->row_bits > SKREGIONS_ROW_BITS))
        rbir_report_damage(index->relation, BufferGetBlockNumber(buffer),
                           "a field is out of range");
}

Buffer skregions_pin_recent(skregions_index *index, BlockNumber block) {
    rbir_require_block(index->relation, &index->blocks, block);
    return rbir_pin_recent(index->relation, index->blocks, block);
}

static Buffer pin(skregions_index *index, BlockNumber block) {
    rbir_require_block(index->relation, &index->blocks, block);
    return ReadBufferExtended(index->relation, MAIN_FORKNUM, block, RBM_NORMAL, index->strategy);
}

bool skregions_is_merged_away(skregions_index *index, skregions_place place) {
    const skregions_run *run;

    skregions_read_meta(index);
    run = skregions_find_run(index, place.run);
    return !run ||
           (place.kind == SKREGIONS_POSTING_PAGE && place.position < skregions_first_unmerged(run));
}

bool skregions_lock_pinned(skregions_index *index, Buffer buffer, skregions_place place) {
    LockBuffer(buffer, BUFFER_LOCK_SHARE);
    if (likely(is_at(rbir_page(buffer), place))) {
        check_size(index, buffer);
        return true;
    }
    UnlockReleaseBuffer(buffer);
    if (!skregions_is_merged_away(index, place))
        rbir_report_damage(index->relation, place.block, WRONG_PAGE);
    return false;
}

Buffer skregions_lock_to_read(skregions_index *index, skregions_place place) {
    Buffer buffer = pin(index, place.block);

    return skregions_lock_pinned(index, buffer, place) ? buffer : InvalidBuffer;
}

bool skregions_copy_page(skregions_index *index, skregions_place place, void *copy) {
    Buffer buffer = skregions_lock_to_read(index, place);

    if (!BufferIsValid(buffer))
        return false;
    memcpy(copy, rbir_page(buffer), BLCKSZ);
    UnlockReleaseBuffer(buffer);
    return true;
}

Buffer skregions_lock_held(skregions_index *index, skregions_place place, int mode) {
    Buffer buffer;

    /* A damaged link must not make a writer wait for the page that it holds. */
    if (place.block == SKREGIONS_META_BLOCK && place.kind != SKREGIONS_META_PAGE)
        rbir_report_damage(index->relation, place.block, WRONG_PAGE);
    buffer = pin(index, place.block);
    LockBuffer(buffer, mode);
    if (!is_at(rbir_page(buffer), place))
        rbir_report_damage(index->relation, place.block, WRONG_PAGE);
    check_size(index, buffer);
    return buffer;
}

Buffer skregions_lock_blank(skregions_index *index, BlockNumber block) {
    rbir_require_block(index->relation, &index->blocks, block);
    return ReadBufferExtended(index->relation, MAIN_FORKNUM, block, RBM_ZERO_AND_LOCK,
                              index->strategy);
}

static void fill_buffer(Buffer buffer, const void *page, bool needs_wal) {
    START_CRIT_SECTION();
    memcpy(rbir_page(buffer), page, BLCKSZ);
    MarkBufferDirty(buffer);
    if (needs_wal)
        log_newpage_buffer(buffer, true);
    END_CRIT_SECTION();
    UnlockReleaseBuffer(buffer);
}

void skregions_write_page(skregions_index *index, BlockNumber block, const void *page) {
    fill_buffer(skregions_lock_blank(index, block), page, RelationNeedsWAL(index->relation));
}

void skregions_create(Relation relation, ForkNumber fork) {
    Buffer buffer = ReadBufferExtended(relation, fork, P_NEW, RBM_ZERO_AND_LOCK, NULL);
    PGAlignedBlock block;
    skregions_meta_page *meta = (skregions_meta_page *)block.data;

    if (BufferGetBlockNumber(buffer) != SKREGIONS_META_BLOCK)
        elog(ERROR, "index \"%s\" already contains data", RelationGetRelationName(relation));
    skregions_format_page(meta, meta_place);
    meta->magic = SKREGIONS_MAGIC;
    meta->version = SKREGIONS_VERSION;
    meta->next_id = SKREGIONS_NO_RUN + 1;
    fill_buffer(buffer, meta, fork == INIT_FORKNUM || RelationNeedsWAL(relation));
}

static bool has_sound_target(const skregions_meta_page *meta, const skregions_run *input) {
    if (input->target == SKREGIONS_NO_RUN)
        return input->merged_pages == 0 && input->merged_on_page == 0;
    SKREGIONS_EACH_RUN (run, meta)
        if (run->id == input->target)
            return input->state == SKREGIONS_SORTED
                       ? run->state >= SKREGIONS_PLANNED
                       : input->state == SKREGIONS_FULL_LIST && run->state == SKREGIONS_PLANNED;
    return false;
}

/* What the sizes of allocations and the lengths of loops rely on. Ids rise along the page. */
static bool are_runs_sound(const skregions_meta_page *meta) {
    uint64 end = (uint64)meta->extents * SKREGIONS_EXTENT_PAGES;
    uint32 previous = SKREGIONS_NO_RUN;

    SKREGIONS_EACH_RUN (run, meta) {
        if (run->id <= previous || run->oldest > run->id || run->state < SKREGIONS_OPEN_LIST ||
            run->state > SKREGIONS_MERGING || run->rows > SKREGIONS_MAX_RUN_ROWS ||
            run->dead_rows > run->rows || run->merged_pages > run->pages ||
            Max(run->first, run->last) >= Max(end, 1) || run->next_block > end ||
            !has_sound_target(meta, run) ||
            run->pages > SKREGIONS_LINKS * SKREGIONS_LINKS - skregions_row_pages(run))
            return false;
        previous = run->id;
    }
    return meta->first_free <= meta->extents && previous < meta->next_id &&
           meta->next_id < PG_UINT32_MAX;
}

Buffer skregions_lock_meta(skregions_index *index, int mode) {
    Buffer buffer = skregions_lock_held(index, meta_place, mode);
    const skregions_meta_page *meta = rbir_page(buffer);

    if (meta->magic != SKREGIONS_MAGIC)
        rbir_report_damage(index->relation, SKREGIONS_META_BLOCK, "the magic number is wrong");
    rbir_check_format_version(index->relation, meta->version, SKREGIONS_VERSION);
    if (!are_runs_sound(meta))
        rbir_report_damage(index->relation, SKREGIONS_META_BLOCK, "a field is out of range");
    memcpy(&index->meta, meta, used_bytes(SKREGIONS_META_PAGE, meta->header.count));
    return buffer;
}

void skregions_read_meta(skregions_index *index) {
    UnlockReleaseBuffer(skregions_lock_meta(index, BUFFER_LOCK_SHARE));
}

void skregions_open(skregions_index *index, Relation relation, BufferAccessStrategy strategy) {
    index->relation = relation;
    index->strategy = strategy;
    index->blocks = 0;
    skregions_read_meta(index);
}

void skregions_log_meta(skregions_index *index, Buffer meta, GenericXLogState *change) {
    char *page = GenericXLogRegisterBuffer(change, meta, 0);
    uint32 count = index->meta.header.count;

    memcpy(page + sizeof(skregions_header), (char *)&index->meta + sizeof(skregions_header),
           used_bytes(SKREGIONS_META_PAGE, count) - sizeof(skregions_header));
    skregions_set_count(page, count);
}

void skregions_save_meta(skregions_index *index, Buffer meta) {
    GenericXLogState *change = GenericXLogStart(index->relation);

    skregions_log_meta(index, meta, change);
    GenericXLogFinish(change);
    UnlockReleaseBuffer(meta);
}

skregions_run *skregions_find_run(skregions_index *index, uint32 id) {
    for (uint32 i = 0; i < index->meta.header.count; i++)
        if (index->meta.runs[i].id == id)
            return &index->meta.runs[i];
    return NULL;
}

skregions_run *skregions_add_run(skregions_index *index, skregions_run_state state) {
    skregions_meta_page *meta = &index->meta;
    /* Lists leave room for the outputs of the merges that get rid of them. */
    uint32 limit = SKREGIONS_MAX_RUNS - (state == SKREGIONS_OPEN_LIST ? SKREGIONS_MAX_RUNS / 8 : 0);
    skregions_run *run;

    if (meta->header.count >= limit || meta->next_id == PG_UINT32_MAX - 1)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("index \"%s\" is full", RelationGetRelationName(index->relation)),
                errhint("Rebuild it with REINDEX INDEX, or partition the table."));
    run = &meta->runs[meta->header.count++];
    *run = (skregions_run){.id = meta->next_id, .oldest = meta->next_id, .state = state};
    meta->next_id++;
    return run;
}
