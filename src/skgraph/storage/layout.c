/* How each scheme's rows lie in pages. */
#include "skgraph/storage/layout.h"

/*
 * Like a B-tree's leaves, a build's pages start with room, so that new rows lie beside their like.
 * A scan of slice groups would pay for free slots, so a sliced scheme has all its room in sketch
 * pages.
 */
#define FILL_PERCENT 88
#define SLICED_FILL_PERCENT 75
/* That leaves room for about as many rows. */
#define PACKED_FILL_PERCENT 95

/* About what memory delivers while one buffer is released and the next is locked. */
#define LATE_HEAD_BYTES (14 * SKGRAPH_CACHE_LINE)

skgraph_layout skgraph_layouts[2][SKGRAPH_MAX_FILTERS + 1][SKGRAPH_SCHEMES];

static void plan_sketches(skgraph_layout *layout, bool are_new) {
    const rbir_scheme *scheme = layout->scheme;
    const rbir_sketcher *sketcher =
        are_new || !scheme->released_sketcher ? scheme->sketcher : scheme->released_sketcher;
    int in_a_byte = sketcher->is_packed ? 2 : 1;

    layout->sketcher = sketcher;
    layout->is_packed = sketcher->is_packed;
    layout->light = sketcher->light;
    layout->is_sliced = sketcher->counts_bits && BLCKSZ >= sizeof(skgraph_slice_page);
    layout->slice_pages = Min(scheme->bits / RBIR_SLICE_PAGE_BITS, RBIR_SLICE_PAGES);
    layout->head_bytes = sketcher->head_bytes;
    layout->tail_bytes = sketcher->tail_bytes;
    layout->sketch_bytes = sketcher->head_bytes + sketcher->tail_bytes;
    layout->stored_head_bytes = sketcher->head_bytes / in_a_byte;
    layout->box_bytes = Min(sketcher->head_bytes, SKGRAPH_BOX_BYTES * in_a_byte);
    layout->signature_bytes = scheme->bytes;
}

static void plan_signature_page(skgraph_layout *layout) {
    layout->slot_bytes = (int)SHORTALIGN(sizeof(ItemPointerData) + layout->signature_bytes);
    layout->slots = (int)(BLCKSZ - sizeof(skgraph_signature_page)) / layout->slot_bytes;
    if (layout->is_sliced)
        layout->slots = Min(layout->slots, RBIR_SLICE_ROWS / SKGRAPH_MIRRORED_PAGES);
    layout->built_slots = layout->is_sliced ? layout->slots : layout->slots * FILL_PERCENT / 100;
}

static void plan_sketch_page(skgraph_layout *layout) {
    int code_bytes = layout->filters * (int)sizeof(uint64);
    int room = BLCKSZ - (int)sizeof(skgraph_sketch_page) - layout->signature_bytes - code_bytes;
    int alignment = layout->is_packed ? (int)sizeof(uint64) : SKGRAPH_CACHE_LINE;
    int fill = layout->is_sliced   ? SLICED_FILL_PERCENT
               : layout->is_packed ? PACKED_FILL_PERCENT
                                   : FILL_PERCENT;

    layout->has_short_rows = layout->is_packed && layout->slots <= 1 << SKGRAPH_SLOT_BITS &&
                             MaxOffsetNumber <= 1 << (16 - SKGRAPH_SLOT_BITS);
    layout->row_bytes = layout->has_short_rows ? sizeof(skgraph_short_row) : sizeof(skgraph_row);
    layout->capacity = Min((room - alignment) / (layout->stored_head_bytes + layout->tail_bytes +
                                                 layout->row_bytes + code_bytes),
                           RBIR_MAX_SKETCH_RUN);
    layout->built_rows = layout->capacity * fill / 100;
    layout->tails_at = (int)TYPEALIGN(alignment, (int)sizeof(skgraph_sketch_page) +
                                                     layout->capacity * layout->stored_head_bytes);
    layout->late_heads_at = Max((int)sizeof(skgraph_sketch_page),
                                layout->tails_at - (layout->is_packed ? 0 : LATE_HEAD_BYTES));
    layout->rows_at = layout->tails_at + layout->capacity * layout->tail_bytes;
    layout->center_at = layout->rows_at + layout->capacity * layout->row_bytes;
    layout->codes_at = (int)TYPEALIGN(sizeof(uint64), layout->center_at + layout->signature_bytes);
}

void skgraph_plan_layouts(void) {
    for (int are_new = 0; are_new <= 1; are_new++) {
        for (int filters = 0; filters <= SKGRAPH_MAX_FILTERS; filters++) {
            for (int number = 0; number < SKGRAPH_SCHEMES; number++) {
                skgraph_layout *layout = &skgraph_layouts[are_new][filters][number];

                *layout = (skgraph_layout){
                    .number = number, .filters = filters, .scheme = rbir_scheme_by_number(number)};
                if (layout->scheme)
                    plan_sketches(layout, are_new);
                plan_signature_page(layout);
                plan_sketch_page(layout);
            }
        }
    }
}
