/* How each scheme's rows lie in pages. */
#include "skgraph/storage/layout.h"

/*
 * Like a B-tree's leaves, a build's pages start with room, so that new rows lie beside their like.
 * A scan of slice groups would pay for free slots, so a sliced scheme has all its room in sketch
 * pages.
 */
#define FILL_PERCENT 88
#define SLICED_FILL_PERCENT 75

/* About what memory delivers while one buffer is released and the next is locked. */
#define LATE_HEAD_BYTES (14 * SKGRAPH_CACHE_LINE)

skgraph_layout skgraph_layouts[SKGRAPH_MAX_FILTERS + 1][SKGRAPH_SCHEMES];

static skgraph_layout plan_layout(int number, int filters) {
    skgraph_layout layout = {
        .number = number, .filters = filters, .scheme = rbir_scheme_by_number(number)};
    int code_bytes = filters * (int)sizeof(uint64);
    int room = BLCKSZ - (int)sizeof(skgraph_sketch_page) - SKGRAPH_CACHE_LINE - code_bytes;

    if (layout.scheme) {
        layout.sketcher = layout.scheme->sketcher;
        layout.is_sliced = layout.sketcher->counts_bits && BLCKSZ >= sizeof(skgraph_slice_page);
        layout.slice_pages = Min(layout.scheme->bits / RBIR_SLICE_PAGE_BITS, RBIR_SLICE_PAGES);
        layout.head_bytes = layout.sketcher->head_bytes;
        layout.tail_bytes = layout.sketcher->tail_bytes;
        layout.signature_bytes = layout.scheme->bytes;
    }
    layout.sketch_bytes = layout.head_bytes + layout.tail_bytes;
    layout.box_bytes = Min(layout.head_bytes, SKGRAPH_BOX_BYTES);
    layout.capacity = Min((room - layout.signature_bytes) /
                              (layout.sketch_bytes + (int)sizeof(skgraph_row) + code_bytes),
                          RBIR_MAX_SKETCH_RUN);
    layout.tails_at =
        (int)TYPEALIGN(SKGRAPH_CACHE_LINE,
                       sizeof(skgraph_sketch_page) + (size_t)layout.capacity * layout.head_bytes);
    layout.late_heads_at = Max((int)sizeof(skgraph_sketch_page), layout.tails_at - LATE_HEAD_BYTES);
    layout.rows_at = layout.tails_at + layout.capacity * layout.tail_bytes;
    layout.center_at = layout.rows_at + layout.capacity * (int)sizeof(skgraph_row);
    layout.codes_at = (int)TYPEALIGN(sizeof(uint64), layout.center_at + layout.signature_bytes);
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
    for (int filters = 0; filters <= SKGRAPH_MAX_FILTERS; filters++)
        for (int number = 0; number < SKGRAPH_SCHEMES; number++)
            skgraph_layouts[filters][number] = plan_layout(number, filters);
}
