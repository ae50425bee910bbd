/*
 * The directories of a TIFF file. Most camera RAW files are TIFF inside and start with a small
 * preview, or with a directory that libtiff cannot open, so this is settled before it sees them.
 */
#ifndef RBIR_IMAGE_TIFF_PAGES_H
#define RBIR_IMAGE_TIFF_PAGES_H

#include "image/pipeline/decoding.h"

/* A place in the file's chain of directories. */
typedef struct rbir_tiff_chain {
    rbir_span file;
    bool is_big_endian;
    bool is_big_tiff;
    uint64_t next;       /* 0 at the end */
    uint64_t bytes_left; /* directories that hold more than the file does go round in a circle */
    bool has_pages;      /* some directory is neither a reduced copy nor a mask */
} rbir_tiff_chain;

/* Refuses a camera RAW file, and names its format "raw". */
rbir_status rbir_open_tiff_chain(rbir_decoding *decoding, rbir_tiff_chain *chain);

typedef struct rbir_tiff_page {
    uint64_t offset;    /* of its directory; 0 after the last page */
    uint64_t tag_bytes; /* libtiff copies the values of all tags, also where they overlap */
} rbir_tiff_page;

rbir_status rbir_next_tiff_page(rbir_decoding *decoding, rbir_tiff_chain *chain,
                                rbir_tiff_page *page);

#endif
