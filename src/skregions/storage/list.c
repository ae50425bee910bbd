/* Lists: the runs that hold new rows as they came. */
#include "skregions/storage/list.h"

#include "miscadmin.h"

#include "skregions/storage/space.h"

#define LIST_BYTES sizeof(((skregions_list_page *)NULL)->fragments)
#define LIST_PAGE_ENTRIES ((int)(LIST_BYTES - sizeof(skregions_fragment)) / RBIR_REGION_ENTRY_BYTES)

static skregions_place list_place(const skregions_run *list, uint32 position, BlockNumber block) {
    return (skregions_place){SKREGIONS_LIST_PAGE, list->id, position, block};
}

static int room_for_entries(const skregions_list_page *page) {
    return ((int)LIST_BYTES - (int)page->header.count - (int)sizeof(skregions_fragment)) /
           RBIR_REGION_ENTRY_BYTES;
}

static skregions_run *open_list(skregions_index *index) {
    for (uint32 i = 0; i < index->meta.header.count; i++)
        if (index->meta.runs[i].state == SKREGIONS_OPEN_LIST)
            return &index->meta.runs[i];
    return skregions_add_run(index, SKREGIONS_OPEN_LIST);
}

/* Takes as many of the remaining entries as fit. */
static void put_fragment(skregions_list_page *page, skregions_fragment fragment,
                         rbir_regionset *remaining) {
    char *end = page->fragments + page->header.count;
    size_t bytes;

    fragment.count = Min(remaining->count, room_for_entries(page));
    bytes = (size_t)fragment.count * RBIR_REGION_ENTRY_BYTES;
    memcpy(end, &fragment, sizeof fragment);
    memcpy(end + sizeof fragment, remaining->entries, bytes);
    skregions_set_count(page, page->header.count + sizeof fragment + bytes);
    remaining->entries += bytes;
    remaining->count -= fragment.count;
}

/* In one WAL record: fills the last page, and goes on into a new one if need be. */
static void append_fragments(skregions_index *index, Buffer meta, skregions_run *list,
                             skregions_fragment fragment, rbir_regionset *remaining, uint32 limit) {
    Buffer last = InvalidBuffer, added = InvalidBuffer;
    BlockNumber block = InvalidBlockNumber;
    int room = 0, taken;
    GenericXLogState *change;
    skregions_list_page *page;

    if (list->pages > 0) {
        last = skregions_lock_held(index, list_place(list, list->pages - 1, list->last),
                                   BUFFER_LOCK_EXCLUSIVE);
        room = Max(room_for_entries(rbir_page(last)), 0);
    }
    if (room < remaining->count) {
        block = skregions_take_block(index, meta, list);
        if (list->pages > 0 && block == list->last)
            rbir_report_damage(index->relation, SKREGIONS_META_BLOCK, "a field is out of range");
        added = skregions_lock_blank(index, block);
        list->first = list->pages++ == 0 ? block : list->first;
        list->last = block;
    }
    list->rows = fragment.row + 1;
    taken = Min(remaining->count, room + LIST_PAGE_ENTRIES);
    list->postings += taken;
    if (list->postings >= limit && taken == remaining->count)
        list->state = SKREGIONS_FULL_LIST;

    change = GenericXLogStart(index->relation);
    skregions_log_meta(index, meta, change);
    if (BufferIsValid(last)) {
        page = (skregions_list_page *)GenericXLogRegisterBuffer(change, last, 0);
        page->next = block;
        if (room > 0)
            put_fragment(page, fragment, remaining);
    }
    if (BufferIsValid(added)) {
        page = (skregions_list_page *)GenericXLogRegisterBuffer(change, added,
                                                                GENERIC_XLOG_FULL_IMAGE);
        skregions_format_page(page, list_place(list, list->pages - 1, block));
        put_fragment(page, fragment, remaining);
    }
    GenericXLogFinish(change);
    if (BufferIsValid(last))
        UnlockReleaseBuffer(last);
    if (BufferIsValid(added))
        UnlockReleaseBuffer(added);
}

/* A failure between two records leaves part of a row, which is dead since its insert failed. */
void skregions_append_row(skregions_index *index, ItemPointer tid, const rbir_regionset *set,
                          uint32 limit) {
    Buffer meta = skregions_lock_meta(index, BUFFER_LOCK_EXCLUSIVE);
    skregions_run *list = open_list(index);
    skregions_fragment fragment = {.row = list->rows, .tid = *tid};
    rbir_regionset remaining = *set;

    while (remaining.count > 0)
        append_fragments(index, meta, list, fragment, &remaining, limit);
    UnlockReleaseBuffer(meta);
}

/* How much of a list has been read. */
typedef struct progress {
    uint32 rows, postings;
} progress;

static void read_page(const skregions_index *index, const skregions_run *list, Buffer buffer,
                      progress *read, skregions_fragment_visitor visit, void *state) {
    const skregions_list_page *page = rbir_page(buffer);
    size_t at = 0;

    while (at < page->header.count && read->postings < list->postings) {
        skregions_fragment fragment = {0};
        rbir_regionset entries;

        if (at + sizeof fragment <= page->header.count)
            memcpy(&fragment, page->fragments + at, sizeof fragment);
        entries = (rbir_regionset){
            .count = fragment.count,
            .entries = (const uint8_t *)page->fragments + at + sizeof fragment,
        };
        at += sizeof fragment + (size_t)fragment.count * RBIR_REGION_ENTRY_BYTES;
        read->postings += fragment.count;
        read->rows += fragment.row == read->rows;
        if (fragment.count == 0 || at > page->header.count || read->postings > list->postings ||
            fragment.row != read->rows - 1 || fragment.row >= list->rows ||
            skregions_is_dead(&fragment.tid))
            rbir_report_damage(index->relation, BufferGetBlockNumber(buffer),
                               "the page holds a malformed row");
        visit(state, &fragment, &entries);
    }
}

bool skregions_read_list(skregions_index *index, const skregions_run *list,
                         skregions_fragment_visitor visit, void *state) {
    BlockNumber block = list->first;
    progress read = {0};

    for (uint32 position = 0; position < list->pages; position++) {
        Buffer buffer;

        CHECK_FOR_INTERRUPTS();
        buffer = skregions_lock_to_read(index, list_place(list, position, block));
        if (!BufferIsValid(buffer))
            return false;
        read_page(index, list, buffer, &read, visit, state);
        block = ((const skregions_list_page *)rbir_page(buffer))->next;
        UnlockReleaseBuffer(buffer);
    }
    if (read.rows != list->rows || read.postings != list->postings)
        rbir_report_damage(index->relation, list->first, "the list is shorter than it should be");
    return true;
}
