/*
 * The stored form of a picture's regions: a flat, little-endian string with no alignment needs.
 *
 *   version (1 byte), frame (left, top, right, bottom: 4 bytes each), entries (15 bytes each)
 *
 * The frame is the part of the upright image that the regions come from, in its pixels. Entries are
 * in strictly rising order of word, signature and pose.
 */
#ifndef RBIR_REGIONS_REGIONSET_H
#define RBIR_REGIONS_REGIONSET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "image/image.h"

#define RBIR_REGIONSET_VERSION 1
#define RBIR_REGIONSET_HEADER_BYTES 17
#define RBIR_REGION_ENTRY_BYTES 15
#define RBIR_REGIONSET_BYTES(entries)                                                              \
    (RBIR_REGIONSET_HEADER_BYTES + RBIR_REGION_ENTRY_BYTES * (size_t)(entries))

/* Words are below 1 << RBIR_WORD_BITS, and need not fill that range. */
#define RBIR_WORD_BITS 24
#define RBIR_MAX_REGION_ENTRIES 4096
/* In one set. This bounds the work that a repeating pattern can cause. */
#define RBIR_MAX_ENTRIES_PER_WORD 4

/* This bit of a signature says that the region looks like lettering or a drawn line. */
#define RBIR_LETTERING_BIT (UINT64_C(1) << 63)

typedef struct rbir_region_entry {
    uint32_t word;
    uint32_t pose; /* see regions/pose.h; every value is valid */
    uint64_t signature;
} rbir_region_entry;

/* A view of checked bytes. */
typedef struct rbir_regionset {
    rbir_box frame;
    int count;
    const uint8_t *entries;
} rbir_regionset;

/* Returns NULL, or a sentence that names the fault. */
const char *rbir_regionset_fault(const uint8_t *bytes, size_t size);

/*
 * The size must be at least RBIR_REGIONSET_HEADER_BYTES. Reading and matching the view stay within
 * the bytes whatever they hold.
 */
rbir_regionset rbir_view_regionset(const uint8_t *bytes, size_t size);

/* The entries must be in order. Returns RBIR_REGIONSET_BYTES(count). */
size_t rbir_write_regionset(rbir_box frame, const rbir_region_entry *entries, int count,
                            uint8_t *bytes);

static inline bool rbir_entry_precedes(rbir_region_entry a, rbir_region_entry b) {
    if (a.word != b.word)
        return a.word < b.word;
    return a.signature != b.signature ? a.signature < b.signature : a.pose < b.pose;
}

static inline uint32_t rbir_load_le32(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline uint32_t rbir_regionset_word(const rbir_regionset *set, int index) {
    return rbir_load_le32(set->entries + (size_t)index * RBIR_REGION_ENTRY_BYTES) & 0xFFFFFF;
}

static inline rbir_region_entry rbir_regionset_entry(const rbir_regionset *set, int index) {
    const uint8_t *bytes = set->entries + (size_t)index * RBIR_REGION_ENTRY_BYTES;

    return (rbir_region_entry){
        .word = rbir_regionset_word(set, index),
        .signature = rbir_load_le32(bytes + 3) | (uint64_t)rbir_load_le32(bytes + 7) << 32,
        .pose = rbir_load_le32(bytes + 11),
    };
}

#endif
