/* Checks, reads and writes the stored form of a picture's regions. */
#include "regions/regionset.h"

#define TEXT_(number) #number
#define TEXT(number) TEXT_(number)

static bool is_span(int32_t from, int32_t to) {
    return from >= 0 && from < to && to <= RBIR_MAX_IMAGE_SIDE;
}

static const char *entries_fault(const rbir_regionset *set) {
    int same_word = 1;

    for (int index = 1; index < set->count; index++) {
        rbir_region_entry before = rbir_regionset_entry(set, index - 1);
        rbir_region_entry entry = rbir_regionset_entry(set, index);

        if (!rbir_entry_precedes(before, entry))
            return "The entries are out of order or repeated.";
        same_word = before.word == entry.word ? same_word + 1 : 1;
        if (same_word > RBIR_MAX_ENTRIES_PER_WORD)
            return "A word has more than " TEXT(RBIR_MAX_ENTRIES_PER_WORD) " entries.";
    }
    return NULL;
}

const char *rbir_regionset_fault(const uint8_t *bytes, size_t size) {
    if (size > 0 && bytes[0] != RBIR_REGIONSET_VERSION)
        return "The version is not " TEXT(RBIR_REGIONSET_VERSION) ".";
    if (size < RBIR_REGIONSET_HEADER_BYTES)
        return "The header is cut short.";
    if (size > RBIR_REGIONSET_BYTES(RBIR_MAX_REGION_ENTRIES))
        return "There are more than " TEXT(RBIR_MAX_REGION_ENTRIES) " entries.";
    if ((size - RBIR_REGIONSET_HEADER_BYTES) % RBIR_REGION_ENTRY_BYTES != 0)
        return "The last entry is cut short.";

    rbir_regionset set = rbir_view_regionset(bytes, size);

    if (!is_span(set.frame.left, set.frame.right) || !is_span(set.frame.top, set.frame.bottom))
        return "The frame is empty or lies outside any image.";
    return entries_fault(&set);
}

rbir_regionset rbir_view_regionset(const uint8_t *bytes, size_t size) {
    size_t count = (size - RBIR_REGIONSET_HEADER_BYTES) / RBIR_REGION_ENTRY_BYTES;

    return (rbir_regionset){
        .frame = {(int32_t)rbir_load_le32(bytes + 1), (int32_t)rbir_load_le32(bytes + 5),
                  (int32_t)rbir_load_le32(bytes + 9), (int32_t)rbir_load_le32(bytes + 13)},
        .count = count < RBIR_MAX_REGION_ENTRIES ? (int)count : RBIR_MAX_REGION_ENTRIES,
        .entries = bytes + RBIR_REGIONSET_HEADER_BYTES,
    };
}

static inline uint8_t *put(uint8_t *bytes, uint64_t value, int size) {
#pragma GCC unroll 8
    for (int index = 0; index < size; index++)
        bytes[index] = (uint8_t)(value >> 8 * index);
    return bytes + size;
}

size_t rbir_write_regionset(rbir_box frame, const rbir_region_entry *entries, int count,
                            uint8_t *bytes) {
    bytes = put(bytes, RBIR_REGIONSET_VERSION, 1);
    bytes = put(bytes, frame.left, 4);
    bytes = put(bytes, frame.top, 4);
    bytes = put(bytes, frame.right, 4);
    bytes = put(bytes, frame.bottom, 4);
    for (int index = 0; index < count; index++) {
        bytes = put(bytes, entries[index].word, 3);
        bytes = put(bytes, entries[index].signature, 8);
        bytes = put(bytes, entries[index].pose, 4);
    }
    return RBIR_REGIONSET_BYTES(count);
}
