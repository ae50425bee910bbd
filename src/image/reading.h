/* What the image layer takes and gives. image.h has the functions that read. */
#ifndef RBIR_IMAGE_READING_H
#define RBIR_IMAGE_READING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "image/picture.h"

/* Signatures may depend on nothing but the file, so no limit is a setting. */
#define RBIR_MAX_IMAGE_PIXELS (INT64_C(1) << 28)
#define RBIR_MAX_IMAGE_SIDE 1000000
#define RBIR_MAX_DECODER_BYTES (INT64_C(1) << 30)
#define RBIR_MAX_JPEG_SCANS 500
#define RBIR_MAX_WEBP_CHUNKS 1000000
#define RBIR_MAX_TIFF_SAMPLES 64
#define RBIR_MAX_TIFF_TILE_BYTES (64U << 20)
/* These two concern only the reading of every frame. */
#define RBIR_MAX_FRAMES 100000
#define RBIR_MAX_ANIMATION_PIXELS (INT64_C(1) << 34)

typedef enum rbir_status {
    RBIR_OK,
    /* Not the image's fault. */
    RBIR_CANCELLED,
    RBIR_NO_MEMORY,
    RBIR_REGION_OUTSIDE,
    /* Faults of the image. */
    RBIR_IMAGE_EMPTY,
    RBIR_IMAGE_UNKNOWN,
    RBIR_IMAGE_UNSUPPORTED,
    RBIR_IMAGE_CUT_SHORT,
    RBIR_IMAGE_DAMAGED,
    RBIR_IMAGE_OVER_LIMIT,
} rbir_status;

static inline bool rbir_is_image_fault(rbir_status status) {
    return status >= RBIR_IMAGE_EMPTY;
}

/* An image that another decoder has read. It gives the same results as a PNG file of it would. */
typedef struct rbir_pixels {
    const uint8_t *bytes; /* rows from the top */
    size_t stride;
    int32_t width;
    int32_t height;
    int channels;    /* a byte each: gray, gray and alpha, RGB or RGBA; not multiplied by alpha */
    int orientation; /* as in EXIF; 0 is upright too */
    const uint8_t *profile; /* ICC, or NULL for sRGB */
    size_t profile_size;
} rbir_pixels;

/*
 * What the decoder gave for one image, kept so that further readings need not decode it again. It
 * changes no result, and holds at most RBIR_MAX_CACHED_BYTES between readings.
 */
typedef struct rbir_sample_cache rbir_sample_cache;

#define RBIR_MAX_CACHED_BYTES (64 << 20)

/* Returns NULL if memory ran out. */
rbir_sample_cache *rbir_new_sample_cache(void);
/* Call it before the cache serves another image. The memory stays, to be used again. */
void rbir_clear_sample_cache(rbir_sample_cache *cache);
/* Gives up the samples and all memory, if there is more than that. */
void rbir_limit_sample_cache(rbir_sample_cache *cache, size_t most_bytes);
void rbir_free_sample_cache(rbir_sample_cache *cache);

/* The colors of the wholly transparent pixels, which no raster shows. The caller zeroes it. */
typedef struct rbir_hidden_colors {
    uint32_t first; /* with a bit set above the color, or 0 if there is none */
    bool vary;
    uint64_t digest; /* of the colors and their places */
} rbir_hidden_colors;

/* One image, which may be read any number of times. The caller zeroes it and sets the first part.
 */
typedef struct rbir_reading {
    const uint8_t *bytes;
    size_t size;
    const rbir_pixels *pixels;  /* in place of a file; may be NULL */
    bool (*should_stop)(void);  /* polled often, until it says yes; may be NULL */
    rbir_sample_cache *cache;   /* may be NULL */
    bool ignores_profile;       /* takes the stored colors for sRGB */
    rbir_hidden_colors *hidden; /* may be NULL; takes in what is decoded, but for animations */

    const char *format; /* "jpeg", "png", ...; NULL if unknown */
    int32_t width;      /* upright; 0 if unknown */
    int32_t height;
    int orientation;              /* as in EXIF, 1 to 8 */
    bool has_alpha;               /* some pixel may be transparent */
    bool has_profile;             /* one that changes colors, and is not ignored */
    bool is_lossy;                /* JPEG, lossy WebP, or JPEG inside a TIFF */
    bool is_deep;                 /* a page read so far has over 8 bits a sample, rounded to 8 */
    uint16_t quantization[2][64]; /* a JPEG's first two channels, row by row; else zeros */
    const uint8_t *exif;          /* within the bytes, or NULL; it may start with "Exif\0\0" */
    size_t exif_size;
    char message[200]; /* the cause, when the status is not RBIR_OK */
} rbir_reading;

#define RBIR_FORMAT_BYTES 4096

/* The format, as a reading would name it, or NULL. Only the first RBIR_FORMAT_BYTES matter, so a
 * camera RAW file may pass for "tiff". */
const char *rbir_format_name(const uint8_t *bytes, size_t size);

/* Pixels of the upright image: left <= x < right, top <= y < bottom. */
typedef struct rbir_box {
    int32_t left, top, right, bottom;
} rbir_box;

#define RBIR_MAX_THUMBNAIL_SIZE 2048

/* Up to this size, a thumbnail needs no finer decoding than the picture does. */
#define RBIR_SMALL_THUMBNAIL_SIZE (2 * RBIR_SIDE)

/* A JPEG file. The caller frees the bytes with free(). */
typedef struct rbir_thumbnail {
    uint8_t *bytes;
    size_t size;
} rbir_thumbnail;

typedef enum rbir_raster_kind {
    RBIR_RASTER_GRAY = 1, /* luma, with transparency settled as for a picture */
    RBIR_RASTER_RGB = 3,  /* likewise opaque */
    RBIR_RASTER_RGBA = 4, /* colors that always lie over white, and then alpha */
} rbir_raster_kind;

/* How much of a JPEG's shrinking is left to its decoder, whose filter is faster and poorer. */
typedef enum rbir_raster_detail {
    /* At least 3/4 of a sample per pixel, and at least as many as the picture is made from. */
    RBIR_DETAIL_FAST,
    /* At least 2 samples per pixel each way, or all that the file has. */
    RBIR_DETAIL_FINE,
} rbir_raster_detail;

/* An image or a region of it, upright and in sRGB, at any size. Its pixels are frozen. */
typedef struct rbir_raster {
    /* Set by the caller, in a zeroed raster. */
    rbir_raster_kind kind; /* also the number of planes */
    rbir_raster_detail detail;
    bool is_as_stored; /* neither it nor its box is turned upright, and no profile is applied */
    int32_t width;     /* positive, and within the limits of an image */
    int32_t height;
    /* If not NULL, sets width and height once the box is known. */
    void (*choose_size)(struct rbir_raster *raster);

    rbir_box box; /* the part of the upright image that is shown */
    int32_t image_width;
    int32_t image_height;
    /*
     * One plane after the other, each row by row from the top, without padding. The next reading
     * uses the memory again. The caller frees it with free(), whatever the status.
     */
    uint8_t *planes;
    size_t capacity;
} rbir_raster;

#endif
