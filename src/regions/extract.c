/* From a gray raster to a set of regions: chooses the entries, and writes them in order. */
#include "regions/extract.h"

#include "regions/pose.h"
#include "regions/probes.h"
#include "regions/sort.h"

typedef struct extraction {
    rbir_encoded_points points;
    rbir_probe probes[RBIR_ASKED_ENTRIES];
    rbir_keyed order[RBIR_ASKED_ENTRIES], spare[RBIR_ASKED_ENTRIES];
    rbir_region_entry entries[RBIR_ASKED_ENTRIES];
} extraction;

size_t rbir_extract_workspace_bytes(rbir_raster_size size) {
    return _Alignof(extraction) + sizeof(extraction) + rbir_points_workspace_bytes(size);
}

static void encode_points(rbir_encoded_points *points, int flips) {
    const rbir_points *chosen = &points->chosen;

    for (int first = 0; first < chosen->count; first += RBIR_BATCH) {
        rbir_features features;

        RBIR_KERNEL(rbir_measure_features)(&chosen->space, chosen->points + first, &features);
        RBIR_KERNEL(rbir_encode_features)(&features, flips, points->codes[first / RBIR_BATCH]);
    }
}

static int list_nearest_words(const rbir_encoded_points *points, rbir_probe *probes) {
    static const uint8_t nearest[RBIR_CODEBOOKS] = {0};

    for (int point = 0; point < points->chosen.count; point++)
        probes[point] = (rbir_probe){
            (int16_t)point, 0,
            rbir_word_of(points->codes[point / RBIR_BATCH], point % RBIR_BATCH, nearest)};
    return points->chosen.count;
}

static rbir_region_pose pose_of(rbir_oriented_point point, int32_t longer_side) {
    int32_t half_pixel = 1 << (RBIR_PLACE_BITS - 1);
    int32_t units = RBIR_POSE_UNITS >> RBIR_PLACE_BITS;
    int32_t scale = point.keypoint.scale + rbir_log2(RBIR_POSE_UNITS) - rbir_log2(longer_side);

    return (rbir_region_pose){
        .x = (point.keypoint.x + half_pixel) * units / longer_side,
        .y = (point.keypoint.y + half_pixel) * units / longer_side,
        .size = rbir_clamp((scale + RBIR_SIZE_STEP / 2) / RBIR_SIZE_STEP, 0, RBIR_POSE_SIZES - 1),
        .angle = (point.angle + RBIR_ANGLE_STEP / 2) / RBIR_ANGLE_STEP % RBIR_POSE_ANGLES,
    };
}

static rbir_region_entry entry_of(const rbir_encoded_points *points, rbir_probe probe,
                                  int32_t longer_side) {
    const rbir_codes *codes = &points->codes[probe.point / RBIR_BATCH][probe.flip];
    rbir_region_pose pose = pose_of(points->chosen.points[probe.point], longer_side);
    int lane = probe.point % RBIR_BATCH;

    pose.flipped = codes->flipped[lane];
    return (rbir_region_entry){probe.word, rbir_pack_pose(pose),
                               codes->signature[0][lane] | (uint64_t)codes->signature[1][lane]
                                                               << 32};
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

size_t rbir_extract_regionset(const uint8_t *pixels, rbir_box frame, rbir_region_purpose purpose,
                              void *workspace, uint8_t *output) {
    extraction *work =
        (extraction *)((char *)workspace + -(uintptr_t)workspace % _Alignof(extraction));
    rbir_raster_size size =
        rbir_region_raster_size(frame.right - frame.left, frame.bottom - frame.top, purpose);
    int32_t longer_side = rbir_max(size.width, size.height);
    bool asks = purpose == RBIR_REGIONS_TO_ASK;
    int count = 0;

    rbir_choose_points(pixels, size, purpose, work + 1, &work->points.chosen);
    encode_points(&work->points, asks ? 2 : 1);

    int probes = asks ? RBIR_KERNEL(rbir_choose_probes)(&work->points, work->probes)
                      : list_nearest_words(&work->points, work->probes);

    for (int index = 0; index < probes; index++)
        work->order[index] = (rbir_keyed){work->probes[index].word, index};
    rbir_sort_keyed(work->order, probes, work->spare);
    for (int index = 0; index < probes; index++)
        count = insert(work->entries, count,
                       entry_of(&work->points, work->probes[work->order[index].item], longer_side));
    return rbir_write_regionset(frame, work->entries, count, output);
}
