/*
 * The pages of a skregions index. docs/internals/skregions.md explains them and the locks.
 *
 * WAL drops the hole between pd_lower and pd_upper, so pd_lower always covers the last byte in use.
 */
#ifndef RBIR_SKREGIONS_FORMAT_H
#define RBIR_SKREGIONS_FORMAT_H

#include "postgres.h"

#include "storage/bufpage.h"
#include "storage/itemptr.h"

#include "regions/postings.h"

#define SKREGIONS_MAGIC 0x52424952
#define SKREGIONS_VERSION 1
#define SKREGIONS_META_BLOCK 0

typedef enum skregions_page_kind {
    SKREGIONS_META_PAGE = 0x5401,
    SKREGIONS_MAP_PAGE,
    SKREGIONS_LIST_PAGE,
    SKREGIONS_ROOT_PAGE,
    SKREGIONS_DIRECTORY_PAGE,
    SKREGIONS_POSTING_PAGE,
    SKREGIONS_ROW_PAGE,
} skregions_page_kind;

/* Starts every page. By the run and the position, a reader notices that a page has been reused. */
typedef struct skregions_header {
    char standard[SizeOfPageHeaderData];
    uint32 kind;
    uint32 count;    /* of items; on a list page, of bytes */
    uint32 run;      /* SKREGIONS_NO_RUN on meta and map pages */
    uint32 position; /* among the pages of its kind; posting pages go on from the row pages */
} skregions_header;

#define SKREGIONS_ITEMS(type, before)                                                              \
    ((BLCKSZ - sizeof(skregions_header) - (before)) / sizeof(type))

#define SKREGIONS_NO_RUN 0
#define SKREGIONS_ROW_BITS 22
#define SKREGIONS_MAX_RUN_ROWS (1U << SKREGIONS_ROW_BITS)

typedef enum skregions_run_state {
    SKREGIONS_OPEN_LIST = 1, /* takes new rows */
    SKREGIONS_FULL_LIST,     /* waits to be sorted */
    SKREGIONS_SORTED,
    SKREGIONS_PLANNED, /* the output of a merge before its first step, which nobody reads */
    SKREGIONS_MERGING, /* after it: has all the rows, and the postings that its inputs have given */
} skregions_run_state;

/* Some rows with all their postings. A run numbers its rows from 0. */
typedef struct skregions_run {
    uint32 id;     /* never used again */
    uint32 oldest; /* the least id of the runs that its rows have been in */
    uint32 state;
    uint32 rows, dead_rows;
    uint32 postings;
    uint32 pages;      /* of the list, or of postings */
    BlockNumber first; /* the list's first page, or the root */
    BlockNumber last;  /* the list's last page */
    BlockNumber
        next_block; /* in its newest extent; a multiple of the extent's size if none is left */

    uint32 has_unrecorded_extents; /* a step that writes it is under way, or has failed */

    /* While it is being merged, its row pages do not change. */
    uint32 target;                       /* the id of the output, else SKREGIONS_NO_RUN */
    uint32 merged_pages, merged_on_page; /* the postings before these are the output's now */
} skregions_run;

#define SKREGIONS_MAX_RUNS SKREGIONS_ITEMS(skregions_run, 5 * sizeof(uint32))

typedef struct skregions_meta_page {
    skregions_header header;
    uint32 magic;
    uint32 version;
    uint32 next_id;
    uint32 extents;    /* the file has at least this many */
    uint32 first_free; /* no extent before this one is free */
    skregions_run runs[SKREGIONS_MAX_RUNS];
} skregions_meta_page;

#define SKREGIONS_EACH_RUN(run, meta)                                                              \
    for (const skregions_run *(run) = (meta)->runs; (run) < (meta)->runs + (meta)->header.count;   \
         (run)++)

/*
 * Runs take room an extent at a time. The first extent of each group holds the map of that group's
 * owners, in its second page. An extent is free if its owner is not among the meta page's runs.
 */
#define SKREGIONS_EXTENT_PAGES 8
#define SKREGIONS_GROUP_EXTENTS SKREGIONS_ITEMS(uint32, 0)

typedef struct skregions_map_page {
    skregions_header header;
    uint32 owners[SKREGIONS_GROUP_EXTENTS];
} skregions_map_page;

/* A list holds each row's entries as its regionset does, cut into fragments at the ends of pages.
 */
typedef struct skregions_fragment {
    uint32 row;
    ItemPointerData tid;
    uint16 count; /* of the entries that follow */
} skregions_fragment;

typedef struct skregions_list_page {
    skregions_header header;
    BlockNumber next;
    char fragments[SKREGIONS_ITEMS(char, sizeof(BlockNumber))];
} skregions_list_page;

/* The root points to directory pages, and those to row pages and then to posting pages. */
typedef struct skregions_link {
    uint32 last_word; /* below the link; 0 for row pages */
    BlockNumber block;
} skregions_link;

#define SKREGIONS_LINKS SKREGIONS_ITEMS(skregions_link, 0)

typedef struct skregions_directory_page {
    skregions_header header;
    skregions_link links[SKREGIONS_LINKS];
} skregions_directory_page;

/* The key of every so many postings is repeated near the header, which saves cache misses. */
#define SKREGIONS_FENCES 16
#define SKREGIONS_FENCE_STRIDE (BLCKSZ / sizeof(rbir_posting) / SKREGIONS_FENCES)
#define SKREGIONS_POSTINGS SKREGIONS_ITEMS(rbir_posting, (2 + SKREGIONS_FENCES) * sizeof(uint32))

/*
 * A posting's key is (word - the page's first word) << row bits | row. A run with more rows has
 * more pages, and so fewer words on each: 32 bits nearly always hold both, and else the page ends
 * early.
 */
typedef struct skregions_posting_page {
    skregions_header header;
    uint32 first_word;
    uint32 row_bits;
    uint32 fences[SKREGIONS_FENCES];
    rbir_posting postings[SKREGIONS_POSTINGS]; /* by key */
} skregions_posting_page;

/* Leaves a tenth of what the root can reach to row pages and to pages that end early. */
#define SKREGIONS_MAX_RUN_POSTINGS                                                                 \
    ((uint32)Min(SKREGIONS_LINKS * SKREGIONS_LINKS / 10 * 9 * SKREGIONS_POSTINGS, PG_INT32_MAX))

/* The table rows, by row number. A dead one is invalid. */
#define SKREGIONS_ROWS SKREGIONS_ITEMS(ItemPointerData, 0)

typedef struct skregions_row_page {
    skregions_header header;
    ItemPointerData tids[SKREGIONS_ROWS];
} skregions_row_page;

StaticAssertDecl(sizeof(skregions_header) == 40 && sizeof(skregions_run) == 56 &&
                     sizeof(skregions_fragment) == 12 && sizeof(rbir_posting) == 16 &&
                     offsetof(skregions_meta_page, runs) == 60 &&
                     offsetof(skregions_posting_page, postings) == 112,
                 "a change of these layouts needs a new SKREGIONS_VERSION");

static inline bool skregions_is_list(const skregions_run *run) {
    return run->state == SKREGIONS_OPEN_LIST || run->state == SKREGIONS_FULL_LIST;
}

static inline uint32 skregions_row_pages(const skregions_run *run) {
    return (run->rows + SKREGIONS_ROWS - 1) / SKREGIONS_ROWS;
}

/* The position of the first posting page that the run still answers for. */
static inline uint32 skregions_first_unmerged(const skregions_run *run) {
    return skregions_row_pages(run) + run->merged_pages;
}

static inline bool skregions_is_dead(const ItemPointerData *tid) {
    return tid->ip_posid == InvalidOffsetNumber;
}

#endif
