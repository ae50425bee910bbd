/* Which run owns which part of the file. The meta page's lock covers changes to the maps. */
#include "skregions/storage/space.h"

static skregions_place map_place(uint32 extent) {
    uint32 group = extent / SKREGIONS_GROUP_EXTENTS;

    return (skregions_place){SKREGIONS_MAP_PAGE, SKREGIONS_NO_RUN, group,
                             group * SKREGIONS_GROUP_EXTENTS * SKREGIONS_EXTENT_PAGES + 1};
}

static bool holds_map(uint32 extent) {
    return extent % SKREGIONS_GROUP_EXTENTS == 0;
}

/* Returns the number of extents if none is free. */
static uint32 find_free_extent(skregions_index *index) {
    uint32 extent = index->meta.first_free, extents = index->meta.extents;

    while (extent < extents) {
        Buffer buffer = skregions_lock_held(index, map_place(extent), BUFFER_LOCK_SHARE);
        const skregions_map_page *map = rbir_page(buffer);
        uint32 known = PG_UINT32_MAX;
        bool is_free = false;

        do {
            uint32 owner = map->owners[extent % SKREGIONS_GROUP_EXTENTS];

            is_free = !holds_map(extent) && owner != known && !skregions_find_run(index, owner);
            known = holds_map(extent) ? known : owner;
        } while (!is_free && ++extent < extents && !holds_map(extent));
        UnlockReleaseBuffer(buffer);
        if (is_free)
            return extent;
    }
    return extents;
}

/* The last page is logged, so that the file is as long after a crash and on a standby. */
static void add_extent(skregions_index *index) {
    uint64 end = ((uint64)index->meta.extents + 1) * SKREGIONS_EXTENT_PAGES;
    BlockNumber blocks = RelationGetNumberOfBlocks(index->relation);
    PGAlignedBlock page;

    if (blocks + SKREGIONS_EXTENT_PAGES < end)
        rbir_report_damage(index->relation, blocks, "it is pointed to, but lies past the end");
    for (; blocks < end; blocks++)
        UnlockReleaseBuffer(rbir_new_page(index->relation));
    index->blocks = blocks;

    PageInit(page.data, BLCKSZ, 0);
    skregions_write_page(index, end - 1, page.data);
    if (holds_map(index->meta.extents)) {
        skregions_place place = map_place(index->meta.extents);

        skregions_format_page(page.data, place);
        skregions_write_page(index, place.block, page.data);
    }
    index->meta.extents++;
}

static void set_owner(skregions_index *index, Buffer meta, uint32 extent, uint32 owner) {
    Buffer buffer = skregions_lock_held(index, map_place(extent), BUFFER_LOCK_EXCLUSIVE);
    GenericXLogState *change = GenericXLogStart(index->relation);
    uint32 slot = extent % SKREGIONS_GROUP_EXTENTS;
    skregions_map_page *map;

    skregions_log_meta(index, meta, change);
    map = (skregions_map_page *)GenericXLogRegisterBuffer(change, buffer, 0);
    map->owners[slot] = owner;
    skregions_set_count(map, Max(map->header.count, slot + 1));
    GenericXLogFinish(change);
    UnlockReleaseBuffer(buffer);
}

static uint32 claim_extent(skregions_index *index, Buffer meta, uint32 owner) {
    skregions_run *run = skregions_find_run(index, owner);
    uint32 extent = find_free_extent(index);

    if (extent == index->meta.extents) {
        if (holds_map(extent))
            add_extent(index);
        extent = index->meta.extents;
        add_extent(index);
    }
    index->meta.first_free = extent + 1;
    run->has_unrecorded_extents = !skregions_is_list(run);
    set_owner(index, meta, extent, owner);
    return extent;
}

void skregions_free_extent(skregions_index *index, BlockNumber block) {
    Buffer meta = skregions_lock_meta(index, BUFFER_LOCK_EXCLUSIVE);
    uint32 extent = block / SKREGIONS_EXTENT_PAGES;

    index->meta.first_free = Min(index->meta.first_free, extent);
    set_owner(index, meta, extent, SKREGIONS_NO_RUN);
    UnlockReleaseBuffer(meta);
}

BlockNumber skregions_take_block(skregions_index *index, Buffer meta, skregions_run *run) {
    if (run->next_block % SKREGIONS_EXTENT_PAGES == 0) {
        Buffer locked =
            BufferIsValid(meta) ? meta : skregions_lock_meta(index, BUFFER_LOCK_EXCLUSIVE);

        run->next_block = claim_extent(index, locked, run->id) * SKREGIONS_EXTENT_PAGES;
        if (locked != meta)
            UnlockReleaseBuffer(locked);
    } else if (holds_map(run->next_block / SKREGIONS_EXTENT_PAGES)) {
        rbir_report_damage(index->relation, SKREGIONS_META_BLOCK, "a field is out of range");
    }
    return run->next_block++;
}

void skregions_remove_run(skregions_index *index, uint32 id) {
    skregions_meta_page *meta = &index->meta;
    skregions_run *run = skregions_find_run(index, id);

    meta->header.count--;
    memmove(run, run + 1, (meta->runs + meta->header.count - run) * sizeof(skregions_run));
    meta->first_free = 0;
}

uint32 skregions_owner_of(skregions_index *index, BlockNumber block) {
    uint32 extent = block / SKREGIONS_EXTENT_PAGES, owner;
    Buffer buffer = skregions_lock_held(index, map_place(extent), BUFFER_LOCK_SHARE);
    const skregions_map_page *map = rbir_page(buffer);

    owner = map->owners[extent % SKREGIONS_GROUP_EXTENTS];
    UnlockReleaseBuffer(buffer);
    return owner;
}
