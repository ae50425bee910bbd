/* The rows of a build, in temporary files, handed out in groups that fit in memory. */
#ifndef RBIR_SKGRAPH_BUILD_SPOOL_H
#define RBIR_SKGRAPH_BUILD_SPOOL_H

#include "skgraph/build/router.h"

#include "storage/buffile.h"

typedef struct skgraph_spool skgraph_spool;

typedef void (*skgraph_row_callback)(void *state, const skgraph_layout *layout,
                                     const skgraph_member *member);
typedef void (*skgraph_group_callback)(void *state, const skgraph_layout *layout,
                                       skgraph_member *members, int count);

skgraph_spool *skgraph_begin_spool(const skgraph_layout *layout, uint32 discrete);
void skgraph_spool_row(skgraph_spool *spool, const skgraph_member *member);

/* For files that pass between processes. The spool closes the one that it adopts. */
void skgraph_write_record(BufFile *file, const skgraph_layout *layout,
                          const skgraph_member *member);
void skgraph_adopt_file(skgraph_spool *spool, BufFile *file);

/* How many parts so many rows need, for each to fit in this memory. */
int skgraph_parts_for(const skgraph_layout *layout, int64 rows, int kilobytes);

/* Spools, one for each part of a router. */
typedef struct skgraph_dealer {
    skgraph_router *router;
    int count;
    skgraph_spool *parts[FLEXIBLE_ARRAY_MEMBER];
} skgraph_dealer;

skgraph_dealer *skgraph_begin_dealer(const skgraph_layout *layout, uint32 discrete,
                                     const skgraph_sample *samples, int count, int parts,
                                     int64 rows);
void skgraph_deal_row(void *dealer, const skgraph_layout *layout, const skgraph_member *member);

/* The caller has drained the parts. */
void skgraph_end_dealer(skgraph_dealer *dealer);

/* Both free the spool, file by file. The second calls back with groups of like rows. */
void skgraph_empty_spool(skgraph_spool *spool, skgraph_row_callback take, void *state);
void skgraph_drain_spool(skgraph_spool *spool, int kilobytes, skgraph_group_callback take,
                         void *state);

#endif
