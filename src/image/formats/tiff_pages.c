/* Finds the pages of a TIFF file, and tells a camera RAW file from one. */
#include "image/formats/tiff_pages.h"

#include <tiffio.h>

#define PHOTOMETRIC_LINEAR_RAW 34892
#define MOST_CHILDREN 16

/* A camera's file holds many times more than a page of up to this size could need. */
#define MOST_PREVIEW_PIXELS (1 << 19)
#define FILE_BYTES_PER_PREVIEW_PIXEL 24
#define LEAST_RAW_FILE_BYTES (1 << 20)

/* The values of a tag. */
typedef struct field {
    uint64_t offset;
    uint64_t count;
    int width;
} field;

typedef struct directory {
    uint64_t next;
    uint64_t width;
    uint64_t height;
    uint64_t tag_bytes;
    field children;
    bool is_page;
    bool is_sensor_data;
    bool names_maker;
    bool lacks_values; /* some that the pixels need lie past the end of the file */
} directory;

typedef enum outcome { DIRECTORY_READ, DIRECTORY_CUT_SHORT, DIRECTORY_REPEATED } outcome;

static bool is_in_file(const rbir_tiff_chain *chain, uint64_t offset, uint64_t count,
                       uint64_t width) {
    return offset <= chain->file.size && count <= (chain->file.size - offset) / width;
}

/* Gives 0 past the end of the file. */
static uint64_t number_at(const rbir_tiff_chain *chain, uint64_t offset, int width) {
    uint64_t number = 0;

    for (int i = 0; i < width && is_in_file(chain, offset, 1, width); i++)
        number =
            number << 8 | chain->file.bytes[offset + (chain->is_big_endian ? i : width - 1 - i)];
    return number;
}

static int offset_bytes(const rbir_tiff_chain *chain) {
    return chain->is_big_tiff ? 8 : 4;
}

static field field_at(const rbir_tiff_chain *chain, uint64_t entry) {
    int word = offset_bytes(chain);
    int width = TIFFDataWidth((TIFFDataType)number_at(chain, entry + 2, 2));
    field found = {entry + 4 + word, number_at(chain, entry + 4, word), rbir_max(1, width)};

    if (found.count > (uint64_t)(word / found.width))
        found.offset = number_at(chain, found.offset, word);
    return found;
}

/* Those of Sony, Epson, Samsung, Nikon, Kodak and Pentax. */
static bool is_camera_compression(uint64_t code) {
    return code == 32767 || code == 32769 || code == 32770 || code == 32772 || code == 34713 ||
           code == 65000 || code == 65535;
}

static void note_entry(const rbir_tiff_chain *chain, uint64_t entry, directory *found) {
    field values = field_at(chain, entry);
    uint64_t value = number_at(chain, values.offset, values.width);
    bool is_whole = is_in_file(chain, values.offset, values.count, values.width);

    found->tag_bytes += is_whole ? values.count * values.width : 0;
    switch (number_at(chain, entry, 2)) {
    case TIFFTAG_SUBFILETYPE:
        found->is_page = !(value & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK));
        break;
    case TIFFTAG_IMAGEWIDTH:
        found->width = (uint32_t)value;
        break;
    case TIFFTAG_IMAGELENGTH:
        found->height = (uint32_t)value;
        break;
    case TIFFTAG_SUBIFD:
        found->children = values;
        break;
    case TIFFTAG_MAKE:
        found->names_maker = true;
        break;
    case TIFFTAG_DNGVERSION:
        found->is_sensor_data = true;
        break;
    case TIFFTAG_PHOTOMETRIC:
        found->is_sensor_data |= value == PHOTOMETRIC_CFA || value == PHOTOMETRIC_LINEAR_RAW;
        break;
    case TIFFTAG_COMPRESSION:
        found->is_sensor_data |= is_camera_compression(value);
        break;
    /* libtiff would go on without some of these, and give other colors. */
    case TIFFTAG_BITSPERSAMPLE:
    case TIFFTAG_STRIPOFFSETS:
    case TIFFTAG_STRIPBYTECOUNTS:
    case TIFFTAG_COLORMAP:
    case TIFFTAG_TILEOFFSETS:
    case TIFFTAG_TILEBYTECOUNTS:
    case TIFFTAG_EXTRASAMPLES:
    case TIFFTAG_SAMPLEFORMAT:
    case TIFFTAG_JPEGTABLES:
    case TIFFTAG_ICCPROFILE:
        found->lacks_values |= !is_whole;
        break;
    default:
        break;
    }
}

static outcome read_directory(rbir_tiff_chain *chain, uint64_t offset, directory *found) {
    int word = offset_bytes(chain);
    int count_bytes = chain->is_big_tiff ? 8 : 2;
    uint64_t entry_bytes = 4 + 2 * word;
    uint64_t count = number_at(chain, offset, count_bytes);

    *found = (directory){.is_page = true};
    if (!is_in_file(chain, offset, 1, count_bytes) ||
        !is_in_file(chain, offset + count_bytes, count, entry_bytes))
        return DIRECTORY_CUT_SHORT;
    if (count > UINT16_MAX || count_bytes + count * entry_bytes > chain->bytes_left)
        return DIRECTORY_REPEATED;
    chain->bytes_left -= count_bytes + count * entry_bytes;
    for (uint64_t i = 0; i < count; i++)
        note_entry(chain, offset + count_bytes + i * entry_bytes, found);
    found->next = number_at(chain, offset + count_bytes + count * entry_bytes, word);
    return DIRECTORY_READ;
}

static bool holds_sensor_data(rbir_tiff_chain *chain, const directory *parent) {
    field children = parent->children;

    /* The image that a reduced copy stands for is among its children. */
    if (parent->is_sensor_data || (children.count > 0 && (!parent->is_page || parent->width == 0)))
        return true;
    for (uint64_t i = 0; i < children.count && i < MOST_CHILDREN; i++) {
        directory child;
        uint64_t offset = number_at(chain, children.offset + i * children.width, children.width);

        if (offset > 0 && read_directory(chain, offset, &child) == DIRECTORY_READ &&
            child.is_sensor_data)
            return true;
    }
    return false;
}

/* Some makers keep the sensor's data where no directory points. */
static bool is_lone_preview(const directory *first, size_t file_bytes) {
    uint64_t pixels = first->width * first->height;
    uint64_t least_bytes =
        pixels * FILE_BYTES_PER_PREVIEW_PIXEL + LEAST_RAW_FILE_BYTES + first->tag_bytes;

    return first->names_maker && first->next == 0 && pixels <= MOST_PREVIEW_PIXELS &&
           file_bytes > least_bytes;
}

rbir_status rbir_open_tiff_chain(rbir_decoding *decoding, rbir_tiff_chain *chain) {
    rbir_reading *reading = decoding->reading;

    *chain = (rbir_tiff_chain){.file = {reading->bytes, reading->size},
                               .is_big_endian = reading->bytes[0] == 'M',
                               .bytes_left = reading->size};
    chain->is_big_tiff = number_at(chain, 2, 2) == TIFF_VERSION_BIG;
    chain->next = number_at(chain, offset_bytes(chain), offset_bytes(chain));
    if (!is_in_file(chain, 0, 2, offset_bytes(chain)))
        return rbir_fail_cut_short(decoding);

    rbir_tiff_chain ahead = *chain;
    rbir_status status = RBIR_OK;
    directory found;

    for (int count = 0; status == RBIR_OK && ahead.next > 0 && count <= RBIR_MAX_FRAMES &&
                        read_directory(&ahead, ahead.next, &found) == DIRECTORY_READ;
         count++) {
        if (holds_sensor_data(&ahead, &found) ||
            (count == 0 && is_lone_preview(&found, reading->size))) {
            reading->format = "raw";
            return rbir_fail_unsupported(decoding, "camera RAW format");
        }
        chain->has_pages |= found.is_page;
        ahead.next = found.next;
        status = rbir_poll(decoding);
    }
    return status;
}

rbir_status rbir_next_tiff_page(rbir_decoding *decoding, rbir_tiff_chain *chain,
                                rbir_tiff_page *page) {
    rbir_status status = RBIR_OK;

    for (page->offset = 0; status == RBIR_OK && chain->next > 0 && page->offset == 0;
         status = rbir_poll(decoding)) {
        directory found;
        outcome read = read_directory(chain, chain->next, &found);

        if (read == DIRECTORY_REPEATED)
            return rbir_fail_damaged(decoding, "its directories overlap");
        if (found.is_page || !chain->has_pages)
            *page = (rbir_tiff_page){chain->next, found.tag_bytes};
        if (read == DIRECTORY_CUT_SHORT || (page->offset > 0 && found.lacks_values))
            return rbir_fail_cut_short(decoding);
        if (page->offset > 0 && page->tag_bytes > RBIR_MAX_DECODER_BYTES)
            return rbir_fail(decoding, RBIR_IMAGE_OVER_LIMIT,
                             "TIFF image is over the limit of 1 GiB of tags");
        chain->next = found.next;
    }
    return status;
}
