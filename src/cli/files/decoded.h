/*
 * What the program rbir-decode answers. It takes a format as its argument and a file as its input.
 * With status 0 its output is this header, the ICC profile, the EXIF block and the rows.
 * With status 1 its output says why it could not.
 */
#ifndef RBIR_CLI_FILES_DECODED_H
#define RBIR_CLI_FILES_DECODED_H

#include <stdbool.h>
#include <stdint.h>

typedef struct cli_decoded {
    int32_t width, height;
    int32_t channels;    /* as in rbir_pixels */
    int32_t orientation; /* likewise */
    uint32_t profile_size, exif_size;
    int32_t frames;         /* 2 if there are several, but their number is unknown */
    bool is_turned_by_exif; /* and not by the orientation above */
    bool is_lossy;
    bool is_deep;   /* the file has over 8 bits a sample */
    char taken[20]; /* as EXIF writes dates, where the date is not in the block; or empty */
} cli_decoded;

#endif
