/* From a gray raster to a set of regions: chooses the entries, and writes them in order. */
#include "regions/extract.h"

#include <string.h>

#include "regions/encode.h"
#include "regions/points.h"
#include "regions/pose.h"
#include "regions/sort.h"

#define MAX_RASTER_SIDE 4096

/* A query asks for a region under the words that these ranks in the three codebooks make. */
static const uint8_t PROBES[][RBIR_CODEBOOKS] = {
    {0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {2, 0, 0}, {0, 2, 0}, {0, 0, 2}, {1, 1, 0},
    {1, 0, 1}, {0, 1, 1}, {3, 0, 0}, {0, 3, 0}, {0, 0, 3}, {2, 1, 0}, {2, 0, 1}, {1, 2, 0},
    {0, 2, 1}, {1, 0, 2}, {0, 1, 2}, {1, 1, 1}, {2, 2, 0}, {2, 0, 2}, {0, 2, 2}, {3, 1, 0},
    {3, 0, 1}, {1, 3, 0}, {0, 3, 1}, {1, 0, 3}, {0, 1, 3}, {2, 1, 1}, {1, 2, 1}, {1, 1, 2},
};

#define PROBE_COUNT ((int)(sizeof PROBES / sizeof PROBES[0]))
#define COSTS 1024
/* Room to make up for the entries that crowded words lose. */
#define MAX_OFFERS (RBIR_ASKED_ENTRIES + RBIR_ASKED_ENTRIES / 16)

typedef struct extraction {
    rbir_points points;
    rbir_codes codes[RBIR_MAX_POINTS / RBIR_BATCH][2];
    int count;
    rbir_region_entry offers[MAX_OFFERS], entries[MAX_OFFERS];
    rbir_keyed order[MAX_OFFERS], spare[MAX_OFFERS];
} extraction;

rbir_raster_size rbir_region_raster_size(int32_t width, int32_t height,
                                         rbir_region_purpose purpose) {
    bool ask = purpose == RBIR_REGIONS_TO_ASK;
    int64_t own = (int64_t)width * height;
    int64_t most = ask ? 400000 : 175000;
    int64_t least = ask ? 98304 : 60000;
    int64_t area = own > most ? most : own > least ? own : 4 * own < least ? 4 * own : least;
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

size_t rbir_extract_workspace_bytes(rbir_raster_size size) {
    return _Alignof(extraction) + sizeof(extraction) + rbir_points_workspace_bytes(size);
}

static void encode_points(extraction *work, int flips) {
    for (int first = 0; first < work->points.count; first += RBIR_BATCH) {
        rbir_features features;

        RBIR_KERNEL(rbir_measure_features)
        (&work->points.space, work->points.points + first, &features);
        RBIR_KERNEL(rbir_encode_features)(&features, flips, work->codes[first / RBIR_BATCH]);
    }
}

static rbir_region_pose pose_of(rbir_oriented_point point, int32_t longer_side) {
    int32_t half_pixel = 1 << (RBIR_PLACE_BITS - 1);
    int32_t units = RBIR_POSE_UNITS >> RBIR_PLACE_BITS;
    int32_t scale = point.keypoint.scale + rbir_log2(RBIR_POSE_UNITS) - rbir_log2(longer_side);
    int32_t size_step = RBIR_OCTAVE / RBIR_SIZES_PER_OCTAVE;
    int32_t angle_step = RBIR_TURN / RBIR_POSE_ANGLES;

    return (rbir_region_pose){
        .x = (point.keypoint.x + half_pixel) * units / longer_side,
        .y = (point.keypoint.y + half_pixel) * units / longer_side,
        .size = rbir_clamp((scale + size_step / 2) / size_step, 0, RBIR_POSE_SIZES - 1),
        .angle = (point.angle + angle_step / 2) / angle_step % RBIR_POSE_ANGLES,
    };
}

static void offer(extraction *work, int point, int flip, int probe, int32_t longer_side) {
    const rbir_codes *codes = &work->codes[point / RBIR_BATCH][flip];
    rbir_region_pose pose = pose_of(work->points.points[point], longer_side);
    int lane = point % RBIR_BATCH;
    uint32_t word = 0;

    for (int codebook = 0; codebook < RBIR_CODEBOOKS; codebook++)
        word = word * RBIR_CENTROIDS +
               codes->nearest[codebook][PROBES[probe][codebook]][lane] % RBIR_CENTROIDS;
    pose.flipped = codes->flipped[lane];
    work->offers[work->count++] =
        (rbir_region_entry){word, rbir_pack_pose(pose),
                            codes->signature[0][lane] | (uint64_t)codes->signature[1][lane] << 32};
}

/* The less likely it is that a stored copy of a region has this word and flip, the higher. */
static void probe_costs(const extraction *work, int batch, int flip,
                        uint16_t costs[restrict PROBE_COUNT][RBIR_BATCH]) {
    const rbir_codes *codes = &work->codes[batch][flip];
    int32_t base[RBIR_BATCH];
    int wp = 48;

    for (int lane = 0; lane < RBIR_BATCH; lane++) {
        int index = batch * RBIR_BATCH + lane;
        rbir_oriented_point point = work->points.points[index];

        base[lane] = index >= work->points.count
                         ? COSTS
                         : (rbir_log2(point.rank + 64) - rbir_log2(64)) * 32 / 256 +
                               point.doubt * 40 / 16 -
                               (flip ? codes->lean[lane] * 160 / 16 - 20 : 0);
    }
    for (int probe = 0; probe < PROBE_COUNT; probe++)
        for (int lane = 0; lane < RBIR_BATCH; lane++) {
            int32_t excess = 0;

            for (int codebook = 0; codebook < RBIR_CODEBOOKS; codebook++)
                excess += (codes->nearest[codebook][PROBES[probe][codebook]][lane] >> 8) -
                          (codes->nearest[codebook][0][lane] >> 8);

            int32_t cost = base[lane] + (excess * wp >> 8) + (probe ? 30 : 0);

            costs[probe][lane] = (uint16_t)(cost < COSTS ? cost : COSTS);
        }
}

static void offer_cheapest_probes(extraction *work, int32_t longer_side) {
    int batches = (work->points.count + RBIR_BATCH - 1) / RBIR_BATCH;
    uint16_t costs[PROBE_COUNT][RBIR_BATCH];
    int counts[COSTS + 1] = {0}, limit = 0, room = RBIR_ASKED_ENTRIES;

    for (int batch = 0; batch < batches; batch++)
        for (int flip = 0; flip < 2; flip++) {
            probe_costs(work, batch, flip, costs);
            for (int probe = 0; probe < PROBE_COUNT; probe++)
                for (int lane = 0; lane < RBIR_BATCH; lane++)
                    counts[costs[probe][lane]]++;
        }
    for (; limit < COSTS && counts[limit] <= room; limit++)
        room -= counts[limit];
    for (int batch = 0; batch < batches; batch++)
        for (int flip = 0; flip < 2; flip++) {
            probe_costs(work, batch, flip, costs);
            for (int probe = 0; probe < PROBE_COUNT; probe++)
                for (int lane = 0; lane < RBIR_BATCH; lane++)
                    if (costs[probe][lane] < limit)
                        offer(work, batch * RBIR_BATCH + lane, flip, probe, longer_side);
        }
}

/* Inserts an entry among those of its word, which end the list, unless that word is full. */
static int insert(rbir_region_entry *entries, int count, rbir_region_entry entry) {
    int place = count;

    if (count >= RBIR_MAX_ENTRIES_PER_WORD &&
        entries[count - RBIR_MAX_ENTRIES_PER_WORD].word == entry.word)
        return count;
    while (place > 0 && rbir_entry_precedes(entry, entries[place - 1]))
        place--;
    if (place > 0 && !rbir_entry_precedes(entries[place - 1], entry))
        return count;
    for (int index = count; index > place; index--)
        entries[index] = entries[index - 1];
    entries[place] = entry;
    return count + 1;
}

static int sort_offers(extraction *work) {
    int count = 0;

    for (int index = 0; index < work->count; index++)
        work->order[index] = (rbir_keyed){work->offers[index].word, index};
    rbir_sort_keyed(work->order, work->count, work->spare);
    for (int index = 0; index < work->count; index++)
        count = insert(work->entries, count, work->offers[work->order[index].item]);
    return count;
}

size_t rbir_extract_regionset(const uint8_t *pixels, rbir_box frame, rbir_region_purpose purpose,
                              void *workspace, uint8_t *output) {
    extraction *work =
        (extraction *)((char *)workspace + -(uintptr_t)workspace % _Alignof(extraction));
    rbir_raster_size size =
        rbir_region_raster_size(frame.right - frame.left, frame.bottom - frame.top, purpose);
    int32_t longer_side = size.width > size.height ? size.width : size.height;

    rbir_choose_points(pixels, size, purpose, work + 1, &work->points);
    work->count = 0;
    if (purpose == RBIR_REGIONS_TO_ASK) {
        encode_points(work, 2);
        offer_cheapest_probes(work, longer_side);
    } else {
        encode_points(work, 1);
        for (int point = 0; point < work->points.count && point < RBIR_STORED_ENTRIES; point++)
            offer(work, point, 0, 0, longer_side);
    }
    return rbir_write_regionset(frame, work->entries, sort_offers(work), output);
}
