/* Reads just enough of the container. */
#include "cli/decode/heif_boxes.h"

#include <string.h>

#define BOX_HEADER_BYTES 8
/* A version and flags, with which the boxes meta, pitm and iref start. */
#define VERSION_BYTES 4

typedef struct span {
    uint8_t *bytes;
    size_t size;
} span;

static uint32_t big_endian(const uint8_t *bytes, size_t count) {
    uint32_t value = 0;

    while (count-- > 0)
        value = value << 8 | *bytes++;
    return value;
}

static span after(span whole, size_t count) {
    return whole.size >= count ? (span){whole.bytes + count, whole.size - count} : (span){0};
}

/* Takes the first box off a row of them. Returns no bytes at the end. */
static span next_box(span *boxes) {
    size_t size = boxes->size >= BOX_HEADER_BYTES ? big_endian(boxes->bytes, 4) : 0;

    /* A size of 8 bytes follows the type. No file here is large enough to need its first half. */
    if (size == 1 && boxes->size >= BOX_HEADER_BYTES + 8)
        size = big_endian(boxes->bytes + BOX_HEADER_BYTES + 4, 4);

    span box = {boxes->bytes, size >= BOX_HEADER_BYTES && size <= boxes->size ? size : 0};

    *boxes = after(*boxes, box.size);
    return box;
}

static bool is_of_type(span box, const char *type) {
    return memcmp(box.bytes + 4, type, 4) == 0;
}

static span content_of(span boxes, const char *type) {
    span box = next_box(&boxes);

    while (box.size > 0 && !is_of_type(box, type))
        box = next_box(&boxes);
    return after(box, BOX_HEADER_BYTES);
}

static span meta_of(span file) {
    return after(content_of(file, "meta"), VERSION_BYTES);
}

bool decoder_lacks_turns(uint8_t *bytes, size_t size) {
    span properties = content_of(content_of(meta_of((span){bytes, size}), "iprp"), "ipco");

    return properties.size > 0 && content_of(properties, "irot").size == 0 &&
           content_of(properties, "imir").size == 0;
}

/* The width of an item's number follows from the version of the box. */
static size_t item_bytes(span content) {
    return content.size > 0 && content.bytes[0] > 0 ? 4 : 2;
}

/*
 * iOS 18 adds an item of type tmap, the photo in HDR, and attaches its gain maps, depth and
 * metadata to that item too. Releases of libheif before 1.18 refuse a file in which anything is
 * attached to two items, or to one that they do not know. None of it is needed for the primary
 * image, so those references get a type that means nothing.
 */
bool decoder_simplify_references(uint8_t *bytes, size_t size) {
    span meta = meta_of((span){bytes, size});
    span pitm = content_of(meta, "pitm"), iref = content_of(meta, "iref");
    span references = after(iref, VERSION_BYTES);
    size_t width = item_bytes(iref);
    bool is_changed = false;

    if (pitm.size < VERSION_BYTES + item_bytes(pitm))
        return false;

    uint32_t primary = big_endian(pitm.bytes + VERSION_BYTES, item_bytes(pitm));

    /* A reference holds its item, a count of 2 bytes, and the items that it points to. */
    for (span box = next_box(&references); box.size > 0; box = next_box(&references)) {
        span targets = after(box, BOX_HEADER_BYTES + width + 2);

        if ((is_of_type(box, "auxl") || is_of_type(box, "cdsc") || is_of_type(box, "thmb")) &&
            (targets.size != width || big_endian(targets.bytes, width) != primary)) {
            memcpy(box.bytes + 4, (uint8_t[]){'f', 'r', 'e', 'e'}, 4);
            is_changed = true;
        }
    }
    return is_changed;
}
