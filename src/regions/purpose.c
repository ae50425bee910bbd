/* Chooses the size of the raster. */
#include "regions/purpose.h"

#include "regions/fixed.h"

/* A smaller frame is enlarged, at most to twice its sides, to bring out its finest regions. */
#define MIN_PIXELS 150000
#define MAX_STORED_PIXELS 175000
/* A query looks closer, since the stored picture may be a crop of it. */
#define MAX_ASKED_PIXELS 400000
#define MAX_RASTER_SIDE 4096

rbir_raster_size rbir_region_raster_size(int32_t width, int32_t height,
                                         rbir_region_purpose purpose) {
    int64_t own = (int64_t)width * height;
    int64_t most = purpose == RBIR_REGIONS_TO_ASK ? MAX_ASKED_PIXELS : MAX_STORED_PIXELS;
    int64_t enlarged = 4 * own < MIN_PIXELS ? 4 * own : MIN_PIXELS;
    int64_t area = own > most ? most : own > enlarged ? own : enlarged;
    int64_t longer = width > height ? width : height, shorter = own / longer;
    int32_t length = (int32_t)rbir_square_root(area * longer / shorter);

    length = area == own && longer <= MAX_RASTER_SIDE ? (int32_t)longer
                                                      : rbir_clamp(length, 1, MAX_RASTER_SIDE);

    int32_t breadth = rbir_clamp((int32_t)((length * shorter + longer / 2) / longer), 1, length);

    return width > height ? (rbir_raster_size){length, breadth}
                          : (rbir_raster_size){breadth, length};
}

static void choose_size(rbir_raster *raster, rbir_region_purpose purpose) {
    rbir_box box = raster->box;
    rbir_raster_size size =
        rbir_region_raster_size(box.right - box.left, box.bottom - box.top, purpose);

    raster->width = size.width;
    raster->height = size.height;
}

void rbir_choose_size_to_store(rbir_raster *raster) {
    choose_size(raster, RBIR_REGIONS_TO_STORE);
}

void rbir_choose_size_to_ask(rbir_raster *raster) {
    choose_size(raster, RBIR_REGIONS_TO_ASK);
}
