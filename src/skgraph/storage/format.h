/*
 * The pages of a skgraph index. docs/internals/skgraph.md explains them and the locks.
 *
 * Only overflow pages are ever freed. Generic WAL drops the hole between pd_lower and
 * pd_upper, so pd_lower always covers the last byte in use.
 */
#ifndef RBIR_SKGRAPH_STORAGE_FORMAT_H
#define RBIR_SKGRAPH_STORAGE_FORMAT_H

#include "postgres.h"

#include "storage/bufpage.h"
#include "storage/itemptr.h"

#include "emd/slices.h"
#include "scheme/scheme.h"

#define SKGRAPH_MAGIC 0x52424952
/* Covers the structs below and the sketches. Released indexes must open: see test/upgrade. */
#define SKGRAPH_VERSION 3
/* The same pages, but without filter columns, epochs or packing, and with every radius kept up. */
#define SKGRAPH_RELEASED_VERSION 2
#define SKGRAPH_META_BLOCK 0
#define SKGRAPH_CACHE_LINE 64

/* NULL is a scheme of its own, with neither sketch nor signature. */
#define SKGRAPH_NULL_SCHEME 0
#define SKGRAPH_SCHEMES (RBIR_LAST_SCHEME + 1)
/* Room in the meta page, so that a new scheme needs no new format. */
#define SKGRAPH_SCHEME_ROOM 8

#define SKGRAPH_NO_CLUSTER PG_UINT32_MAX
#define SKGRAPH_NO_SLICE_GROUP SKGRAPH_META_BLOCK
#define SKGRAPH_MIRRORED_PAGES 5
#define SKGRAPH_EDGES 20
#define SKGRAPH_MAX_FILTERS 8
#define SKGRAPH_BOX_BYTES 32
#define SKGRAPH_MAX_EXTENTS (BLCKSZ / 8)

typedef enum skgraph_page_kind {
    SKGRAPH_META_PAGE = 0x5301,
    SKGRAPH_DIRECTORY_PAGE,
    SKGRAPH_SKETCH_PAGE,
    SKGRAPH_SIGNATURE_PAGE,
    SKGRAPH_SLICE_PAGE,
    SKGRAPH_RANGE_PAGE,
} skgraph_page_kind;

typedef enum skgraph_clustering { SKGRAPH_BALANCED, SKGRAPH_ALGORITHM_1 } skgraph_clustering;

/* Starts every page. There is no special space: checking a page touches one cache line. */
typedef struct skgraph_header {
    char standard[SizeOfPageHeaderData];
    uint16 kind;
    uint16 scheme; /* of sketch, signature and slice pages */
    uint32 count;  /* entries, rows, slots ever used, mirrored pages, or the epoch */
} skgraph_header;

typedef struct skgraph_meta_page {
    skgraph_header header;
    uint32 magic;
    uint32 version;
    /* The options as they were at the build. A negative theta means each scheme's own. */
    uint32 clustering;
    int32 k;
    double theta;
    /*
     * Per scheme: where searches along edges start, and the lists of free slots and slice groups.
     * Slice groups past the last open one take no rows, and past the last used one hold none. Those
     * two are InvalidBlockNumber until VACUUM has closed any.
     */
    uint32 first_cluster[SKGRAPH_SCHEME_ROOM];
    BlockNumber last_open_group[SKGRAPH_SCHEME_ROOM];
    BlockNumber free_slots[SKGRAPH_SCHEME_ROOM];
    BlockNumber last_used_group[SKGRAPH_SCHEME_ROOM];
    BlockNumber last_slice_group[SKGRAPH_SCHEME_ROOM];
    /* 0 if it was built in format 2, whose sketches it keeps when it is relabelled. */
    uint32 has_new_sketches;
    uint32 unused[SKGRAPH_SCHEME_ROOM - 1];
    /* The directory and its range pages lie in runs of adjacent pages. All but its last are full.
     */
    uint32 directory_pages;
    uint32 extent_count;
    BlockNumber extents[SKGRAPH_MAX_EXTENTS];
} skgraph_meta_page;

static inline uint32 skgraph_epoch_of(const skgraph_meta_page *meta) {
    return meta->header.count;
}

/* Where a cluster's rows lie among sketches. It may be wider than they need, never narrower. */
typedef struct skgraph_bounds {
    /* The greatest L1 distance of a row's head from the centroid's; -1 in an empty cluster. */
    int32 reach;
    /* The range of each of the first bytes of the rows' heads, packed as those are. */
    uint8 low[SKGRAPH_BOX_BYTES];
    uint8 high[SKGRAPH_BOX_BYTES];
} skgraph_bounds;

/* A cluster. Its id is its position in the directory. What ranking needs comes first. */
typedef struct skgraph_entry {
    uint8 centroid[RBIR_MAX_SKETCH_BYTES]; /* the mean of its rows' sketches, lately */
    BlockNumber block;                     /* its first sketch page; never changes */
    uint32 right;                          /* as on that page */
    uint16 scheme;
    uint16 is_thinned; /* a hint: VACUUM made room in it, which rows have not yet taken */
    skgraph_bounds bounds;
    uint32 edges[SKGRAPH_EDGES]; /* hints; unused ones are SKGRAPH_NO_CLUSTER */
} skgraph_entry;

typedef struct skgraph_directory_page {
    skgraph_header header;
    char unused[SKGRAPH_CACHE_LINE - sizeof(skgraph_header)];
    skgraph_entry entries[FLEXIBLE_ARRAY_MEMBER];
} skgraph_directory_page;

#define SKGRAPH_DIRECTORY_FANOUT                                                                   \
    ((uint32)((BLCKSZ - sizeof(skgraph_directory_page)) / sizeof(skgraph_entry)))

/* The codes of a filter column from low to high. */
typedef struct skgraph_range {
    uint64 low, high;
} skgraph_range;

#define SKGRAPH_EMPTY_RANGE ((skgraph_range){PG_UINT64_MAX, 0})

/* Says whether it grew. */
static inline bool skgraph_widen_range(skgraph_range *range, skgraph_range by) {
    bool grows = by.low < range->low || by.high > range->high;

    *range = (skgraph_range){Min(range->low, by.low), Max(range->high, by.high)};
    return grows;
}

/*
 * A range page serves the directory pages that follow it. After the header it has a column of
 * ranges for each filter column, and one of schemes, which are hints.
 */
#define SKGRAPH_UNKNOWN_SCHEME 0xff

static inline uint32 skgraph_ranges_per_page(int filters) {
    uint32 room = (BLCKSZ - sizeof(skgraph_header)) / (filters * sizeof(skgraph_range) + 1);

    return room - room % SKGRAPH_DIRECTORY_FANOUT;
}

static inline skgraph_range *skgraph_ranges_in(void *page, int filters, int column) {
    return (skgraph_range *)((skgraph_header *)page + 1) +
           (size_t)column * skgraph_ranges_per_page(filters);
}

static inline uint8 *skgraph_schemes_in(void *page, int filters) {
    return (uint8 *)skgraph_ranges_in(page, filters, filters);
}

/* A table row, and the slot of its whole signature. */
typedef struct skgraph_row {
    BlockNumber block;
    uint16 slot;
    ItemPointerData tid;
} skgraph_row;

/* The same, beside packed sketches. */
#define SKGRAPH_SLOT_BITS 5
typedef struct skgraph_short_row {
    BlockIdData block, heap_block;
    uint16 offset_and_slot; /* the TID's offset, from 0, above the slot's bits */
} skgraph_short_row;

/*
 * Followed by columns: the sketches' heads, their tails, a row or short row for each, the
 * center's signature, and the codes of each filter column. Fields marked "first" count only on a
 * cluster's first page.
 */
typedef struct skgraph_sketch_page {
    skgraph_header header;
    uint32 cluster;
    uint32 right;        /* first: the cluster last split off, which took over the former right */
    BlockNumber next;    /* the overflow page; a cluster that has one never splits */
    BlockNumber filling; /* first: the pages before this one are full */
    double multiple;     /* first: the radius around the center, in thetas (Definition 3) */
    uint32 freed_in;     /* the epoch in which VACUUM unlinked this overflow page, or 0 */
    uint32 unused;
} skgraph_sketch_page;

/* Followed by slots of (heap TID, signature). A free slot has an invalid TID. */
typedef struct skgraph_signature_page {
    skgraph_header header;
    BlockNumber next_free;
    uint16 is_listed; /* in the meta page's list of pages with free slots */
    /* In a sliced scheme: the slice group that mirrors this page, and its place in the group. */
    uint16 place;
    BlockNumber group;
} skgraph_signature_page;

typedef struct skgraph_slice_header {
    skgraph_header header;
    BlockNumber group;    /* the first of the slice group's adjacent pages */
    BlockNumber previous; /* the slice group added before; never changes */
    BlockNumber mirrored[SKGRAPH_MIRRORED_PAGES]; /* on the first page: signature pages */
    uint32 unused;
} skgraph_slice_header;

typedef struct skgraph_slice_page {
    skgraph_slice_header start;
    rbir_slices slices;
} skgraph_slice_page;

StaticAssertDecl(sizeof(skgraph_header) == 32, "page header changed");
StaticAssertDecl(offsetof(skgraph_meta_page, extents) == 256, "meta page changed");
StaticAssertDecl(sizeof(skgraph_entry) == 256, "directory entry changed");
StaticAssertDecl(sizeof(skgraph_row) == 12, "sketch row changed");
StaticAssertDecl(sizeof(skgraph_short_row) == 10, "short row changed");
StaticAssertDecl(sizeof(skgraph_sketch_page) == 64, "sketch page changed");
StaticAssertDecl(sizeof(skgraph_signature_page) == 44, "signature page changed");
StaticAssertDecl(sizeof(skgraph_slice_page) == 8192, "slice page changed");
StaticAssertDecl(SKGRAPH_SCHEMES <= SKGRAPH_SCHEME_ROOM, "no room for a scheme");

#endif
