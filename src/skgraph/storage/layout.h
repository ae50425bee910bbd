/* How each scheme's rows lie in pages. */
#ifndef RBIR_SKGRAPH_STORAGE_LAYOUT_H
#define RBIR_SKGRAPH_STORAGE_LAYOUT_H

#include "skgraph/storage/format.h"

typedef struct skgraph_layout {
    int number;
    const rbir_scheme *scheme; /* NULL for NULLs, whose sizes are 0 */
    const rbir_sketcher *sketcher;
    bool is_sliced;  /* its slots are mirrored in slice groups */
    int slice_pages; /* of each of those */
    bool is_packed, has_short_rows;
    int light;
    int head_bytes, tail_bytes, sketch_bytes, box_bytes, signature_bytes;
    int stored_head_bytes, row_bytes;
    int capacity;      /* rows of a sketch page */
    int late_heads_at; /* from here on, heads are prefetched between pages, not by the filter */
    int tails_at, rows_at, center_at, codes_at;
    int filters;
    int slot_bytes;
    int slots;                   /* of a signature page */
    int built_rows, built_slots; /* those that a build fills */
} skgraph_layout;

/* Filled once, when the library is loaded: by has_new_sketches and the number of filter columns. */
extern skgraph_layout skgraph_layouts[2][SKGRAPH_MAX_FILTERS + 1][SKGRAPH_SCHEMES];
void skgraph_plan_layouts(void);

#endif
