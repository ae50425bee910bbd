/* Adding a row. Any cluster of its scheme is correct, and a near one is fast. */
#include "skgraph/write/insert.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"

#include "pg/signature.h"
#include "skgraph/storage/directory.h"
#include "skgraph/graph/edges.h"
#include "skgraph/write/recycle.h"
#include "skgraph/write/split.h"
#include "skgraph/graph/paper.h"
#include "skgraph/storage/slots.h"

#define NEAR_CLUSTERS 8
#define FEW_CHOICES 3
/* Rather than split the nearest cluster, a row joins one that is this much farther, in percent. */
#define SPILL_PERCENT 100
/* Or one that VACUUM has thinned, among this many. Its centroid then follows the new rows. */
#define THINNED_CLUSTERS 256
/* A cluster's centroid is recomputed whenever its rows reach a multiple of this. */
#define ROWS_PER_FITTING 16

/* A cluster whose page lock is held: only its edges can change under this copy. */
typedef struct target {
    skgraph_index *index;
    const skgraph_layout *layout;
    uint32 cluster;
    skgraph_entry entry;
    bool keeps_radius;
    skgraph_ball ball; /* only if so */
    skgraph_sketch_page first;
} target;

static void lock_target(target *to, skgraph_index *index, const skgraph_layout *layout,
                        uint32 cluster, BlockNumber block) {
    Buffer buffer;

    LockPage(index->relation, block, ExclusiveLock);
    to->index = index;
    to->layout = layout;
    to->cluster = cluster;
    skgraph_read_entry(index, layout, cluster, &to->entry);
    buffer = skgraph_lock_sketches(index, layout, cluster, block, BUFFER_LOCK_SHARE);
    to->first = *(const skgraph_sketch_page *)rbir_page(buffer);
    to->keeps_radius = layout->scheme && skgraph_keeps_radii(index);
    if (to->keeps_radius)
        skgraph_get_ball(index, layout, buffer, &to->ball);
    UnlockReleaseBuffer(buffer);
}

static void unlock_target(const target *to) {
    UnlockPage(to->index->relation, to->entry.block, ExclusiveLock);
}

static Buffer lock_page(const target *to, BlockNumber block, int mode) {
    return skgraph_lock_sketches(to->index, to->layout, to->cluster, block, mode);
}

/* Links a new page after the cluster's last, which it releases. */
static BlockNumber add_overflow_page(const target *to, Buffer last) {
    Buffer buffer = skgraph_new_page(to->index);
    BlockNumber block = BufferGetBlockNumber(buffer);
    rbir_change change = skgraph_begin_change(to->index);

    ((skgraph_sketch_page *)rbir_change_page(&change, last))->next = block;
    skgraph_format_sketch_page(rbir_change_page(&change, buffer), to->layout, to->cluster);
    rbir_finish_change(&change);
    return block;
}

static BlockNumber find_room(const target *to) {
    BlockNumber block =
        to->first.filling == InvalidBlockNumber ? to->entry.block : to->first.filling;

    for (BlockNumber steps = 0; steps <= to->index->blocks; steps++) {
        Buffer buffer = lock_page(to, block, BUFFER_LOCK_EXCLUSIVE);
        const skgraph_sketch_page *page = rbir_page(buffer);

        if ((int)page->header.count < to->layout->capacity) {
            UnlockReleaseBuffer(buffer);
            return block;
        }
        if (page->next == InvalidBlockNumber)
            return add_overflow_page(to, buffer);
        block = page->next;
        UnlockReleaseBuffer(buffer);
        CHECK_FOR_INTERRUPTS();
    }
    skgraph_report_damage(to->index, block, "links between pages form a cycle");
}

static double multiple_to_hold(const target *to, const skgraph_member *member) {
    double theta = skgraph_theta(to->index, to->layout);
    double distance =
        to->keeps_radius ? to->layout->scheme->distance(member->signature, to->ball.center) : 0;

    return distance <= to->first.multiple * theta ? to->first.multiple
                                                  : skgraph_multiple_for(distance, theta);
}

static void ranges_of(const skgraph_layout *layout, const skgraph_member *member,
                      skgraph_range *ranges) {
    for (int column = 0; column < layout->filters; column++)
        ranges[column] = (skgraph_range){member->codes[column], member->codes[column]};
}

/* A search fetches the signatures of one cluster together, so they do best to share pages. */
static BlockNumber block_of_any_row(void *page, const skgraph_layout *layout,
                                    const ItemPointerData *seed) {
    uint32 count = ((const skgraph_header *)page)->count;
    uint32 hash = hash_bytes((const unsigned char *)seed, sizeof(*seed));

    return count > 0 ? skgraph_get_row(page, layout, (int)(hash % count)).block
                     : InvalidBlockNumber;
}

/* The looser bounds of packed sketches make that worth half a page of free slots for a cluster. */
static void store_signature(const target *to, rbir_change *change, void *page,
                            skgraph_member *member) {
    const skgraph_layout *layout = to->layout;
    int count = (int)((const skgraph_header *)page)->count;
    BlockNumber newest = 0;

    member->row.block = block_of_any_row(page, layout, &member->row.tid);
    if (!layout->is_packed || count < layout->slots || to->index->is_building ||
        to->first.next != InvalidBlockNumber) {
        skgraph_store_signature(to->index, change, layout, member->signature, &member->row);
        return;
    }
    for (int row = 0; row < count; row++)
        newest = Max(newest, skgraph_get_row(page, layout, row).block);
    skgraph_store_beside(to->index, change, layout, member->signature, newest, &member->row);
}

/* One record writes the sketch row, the slot, and the radius and bounds that hold them. */
static void put_row(target *to, const skgraph_member *member) {
    const skgraph_layout *layout = to->layout;
    BlockNumber block = find_room(to);
    bool is_first = block == to->entry.block;
    double multiple = multiple_to_hold(to, member);
    bool widens = skgraph_widen_bounds(&to->entry, layout, member->sketch);
    skgraph_member placed = *member;
    skgraph_range ranges[SKGRAPH_MAX_FILTERS];
    skgraph_sketch_page *first = NULL;
    rbir_change change;
    void *page;

    ranges_of(layout, member, ranges);
    skgraph_widen_ranges(to->index, layout, to->cluster, ranges);
    change = skgraph_begin_change(to->index);
    if (is_first || multiple != to->first.multiple || block != to->first.filling) {
        first = rbir_change_page(&change, lock_page(to, to->entry.block, BUFFER_LOCK_EXCLUSIVE));
        first->multiple = multiple;
        first->filling = is_first ? InvalidBlockNumber : block;
    }
    page =
        is_first ? first : rbir_change_page(&change, lock_page(to, block, BUFFER_LOCK_EXCLUSIVE));
    if (layout->scheme)
        store_signature(to, &change, page, &placed);
    skgraph_put_row(page, layout, &placed);
    if (is_first && first->next == InvalidBlockNumber &&
        first->header.count % ROWS_PER_FITTING == 0)
        skgraph_fit_entry(skgraph_change_entry(to->index, &change, to->cluster), layout, first);
    else if (widens)
        skgraph_change_entry(to->index, &change, to->cluster)->bounds = to->entry.bounds;
    rbir_finish_change(&change);
}

void skgraph_append_row(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                        const skgraph_member *member) {
    target to;

    skgraph_read_entry(index, layout, cluster, &to.entry);
    lock_target(&to, index, layout, cluster, to.entry.block);
    put_row(&to, member);
    unlock_target(&to);
}

/* Whether each discrete column has one code in these ranges, and, if given, one of these. */
static bool are_uniform(const skgraph_index *index, const skgraph_range *ranges,
                        const uint64 *codes) {
    for (int column = 0; column < index->columns.filters; column++)
        if (index->columns.discrete >> column & 1 &&
            (ranges[column].low != ranges[column].high ||
             (codes && codes[column] != ranges[column].low)))
            return false;
    return true;
}

/* Whether the cluster is full of equal sketches and discrete codes, which no split could part. */
static bool holds_duplicates(const target *to) {
    const skgraph_layout *layout = to->layout;
    skgraph_range ranges[SKGRAPH_MAX_FILTERS];
    Buffer buffer;
    bool is_equal;

    if (to->first.next != InvalidBlockNumber)
        return true;
    if ((int)to->first.header.count < layout->capacity || to->entry.bounds.reach > 0)
        return false;
    buffer = lock_page(to, to->entry.block, BUFFER_LOCK_SHARE);
    skgraph_find_ranges(rbir_page(buffer), layout, ranges);
    is_equal = are_uniform(to->index, ranges, NULL);
    for (int row = 0; row < layout->capacity && is_equal; row++)
        is_equal = memcmp(skgraph_tail_in(rbir_page(buffer), layout, row),
                          to->entry.centroid + layout->head_bytes, layout->tail_bytes) == 0;
    UnlockReleaseBuffer(buffer);
    return is_equal;
}

static bool is_duplicate(const target *to, const skgraph_member *member) {
    skgraph_range ranges[SKGRAPH_MAX_FILTERS];

    if (memcmp(member->sketch, to->entry.centroid, to->layout->sketch_bytes) != 0)
        return false;
    skgraph_read_ranges(to->index, to->cluster, ranges);
    return are_uniform(to->index, ranges, member->codes);
}

typedef enum outcome { INSERTED, REFUSED, RETRY } outcome;

static outcome offer_row(skgraph_index *index, const skgraph_layout *layout,
                         const skgraph_neighbor *near, const skgraph_member *member,
                         bool may_split) {
    outcome result = INSERTED;
    uint32 new_cluster = SKGRAPH_NO_CLUSTER;
    target to;

    lock_target(&to, index, layout, near->cluster, near->block);
    if (holds_duplicates(&to)) {
        if (!is_duplicate(&to, member))
            result = REFUSED;
    } else if ((int)to.first.header.count == layout->capacity) {
        if (may_split)
            new_cluster = skgraph_split(index, layout, near->cluster, near->block);
        result = may_split ? RETRY : REFUSED;
    }
    if (result == INSERTED)
        put_row(&to, member);
    unlock_target(&to);

    if (result == RETRY) {
        skgraph_fit_ranges(index, layout, new_cluster);
        skgraph_fit_ranges(index, layout, near->cluster);
        skgraph_link_cluster(index, layout, new_cluster);
    }
    /* A cluster that was empty may have lost its edges, or moved. */
    if (result == RETRY || (result == INSERTED && to.first.header.count == 0))
        skgraph_link_cluster(index, layout, near->cluster);
    return result;
}

static uint32 found_cluster(skgraph_index *index, const skgraph_layout *layout,
                            const skgraph_member *center, double multiple, bool only_first) {
    skgraph_draft draft;
    uint32 cluster;

    skgraph_draft_empty_cluster(layout, center, multiple, &draft);
    cluster = skgraph_add_cluster(index, layout, &draft, only_first);
    if (layout->scheme && index->meta.clustering != SKGRAPH_BALANCED)
        skgraph_link_cluster(index, layout, cluster);
    return cluster;
}

static outcome offer_to(skgraph_index *index, const skgraph_layout *layout, uint32 cluster,
                        const skgraph_member *member) {
    skgraph_entry entry;

    skgraph_read_entry(index, layout, cluster, &entry);
    return offer_row(index, layout, &(skgraph_neighbor){.cluster = cluster, .block = entry.block},
                     member, true);
}

static outcome offer_to_thinned(skgraph_index *index, const skgraph_layout *layout,
                                const skgraph_selection *alike, const skgraph_member *member) {
    skgraph_neighbor nearest[THINNED_CLUSTERS];
    int count =
        skgraph_follow_edges(index, layout, member->sketch, alike, THINNED_CLUSTERS, true, nearest);
    outcome result = REFUSED;

    for (int i = 0; i < count && result == REFUSED; i++)
        if (nearest[i].is_thinned)
            result = offer_row(index, layout, &nearest[i], member, false);
    return result;
}

/* Uses room that the index has before it makes more: nearby, in an empty cluster, farther off. */
static void insert_balanced(skgraph_index *index, const skgraph_layout *layout,
                            const skgraph_member *member) {
    /* Few choices keep clusters tight but emptier, which matters little beside long signatures. */
    int choices = layout->signature_bytes > 2 * layout->sketch_bytes ? FEW_CHOICES : NEAR_CLUSTERS;

    for (outcome result = RETRY; result != INSERTED;) {
        skgraph_neighbor nearest[NEAR_CLUSTERS];
        skgraph_range ranges[SKGRAPH_MAX_FILTERS];
        skgraph_selection selection;
        const skgraph_selection *alike = NULL;
        uint32 cluster;
        int count;

        if (index->columns.discrete != 0) {
            ranges_of(layout, member, ranges);
            selection = skgraph_select_alike(index, layout, ranges);
            alike = &selection;
        }
        count = skgraph_follow_edges(index, layout, member->sketch, alike, NEAR_CLUSTERS, true,
                                     nearest);
        result = REFUSED;
        for (int i = 0; i < Min(count, choices) && result == REFUSED; i++)
            if (100 * nearest[i].l1 <= (100 + SPILL_PERCENT) * nearest[0].l1)
                result = offer_row(index, layout, &nearest[i], member, false);
        if (result == REFUSED && count > 0 &&
            skgraph_recycle_cluster(index, layout, nearest[0].cluster, member, &cluster))
            result = offer_to(index, layout, cluster, member);
        if (result == REFUSED)
            result = offer_to_thinned(index, layout, alike, member);
        for (int i = 0; i < count && result == REFUSED; i++)
            result = offer_row(index, layout, &nearest[i], member, true);
        if (result == REFUSED)
            result =
                offer_to(index, layout, found_cluster(index, layout, member, 1, false), member);
    }
}

void skgraph_insert_row(skgraph_index *index, const skgraph_layout *layout,
                        const skgraph_member *member) {
    uint32 cluster = index->meta.first_cluster[layout->number];
    double multiple;

    if (cluster == SKGRAPH_NO_CLUSTER)
        cluster = found_cluster(index, layout, member, 1, true);
    /* NULLs differ only in their codes. */
    if ((layout->scheme || index->columns.discrete != 0) &&
        index->meta.clustering == SKGRAPH_BALANCED) {
        insert_balanced(index, layout, member);
        return;
    }
    if (layout->scheme &&
        !skgraph_distribute(index, layout, member->signature, &cluster, &multiple))
        cluster = found_cluster(index, layout, member, multiple, false);
    skgraph_append_row(index, layout, cluster, member);
}

void skgraph_prepare_row(skgraph_new_row *row, const skgraph_index *index, const Datum *values,
                         const bool *is_null, ItemPointer tid) {
    row->member =
        (skgraph_member){row->sketch, row->sketch, row->codes, {InvalidBlockNumber, 0, *tid}, 0};
    row->layout = skgraph_layout_of(index, SKGRAPH_NULL_SCHEME);
    skgraph_encode_row(index->relation, &index->columns, values, is_null, row->codes);
    if (!is_null[index->columns.signature]) {
        rbir_value signature = rbir_value_of(values[index->columns.signature]);

        row->layout = skgraph_layout_of(index, signature.scheme->number);
        row->member.signature = signature.bytes;
        row->layout->sketcher->sketch(signature.bytes, row->sketch);
    }
}

bool skgraph_insert(Relation relation, Datum *values, bool *is_null, ItemPointer tid, Relation heap,
                    IndexUniqueCheck unique, bool is_unchanged, struct IndexInfo *info) {
    MemoryContext scratch =
        AllocSetContextCreate(CurrentMemoryContext, "skgraph insert", ALLOCSET_DEFAULT_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(scratch);
    skgraph_new_row row;
    skgraph_index index;

    skgraph_open(&index, relation);
    skgraph_prepare_row(&row, &index, values, is_null, tid);
    skgraph_insert_row(&index, row.layout, &row.member);
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(scratch);
    return false;
}
