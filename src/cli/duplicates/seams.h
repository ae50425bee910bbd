/* Tells a picture that was set into a larger one from one that was cut out of it. */
#ifndef RBIR_CLI_DUPLICATES_SEAMS_H
#define RBIR_CLI_DUPLICATES_SEAMS_H

#include <glib.h>

/* From 0 to 1 across a picture, and then down: where a part of it begins and where it ends. */
typedef struct cli_extent {
    double from[2], to[2];
} cli_extent;

/* A thing on white looks the same with a white frame as it does uncropped. */
typedef enum cli_surround { CLI_SURROUND_UNCLEAR, CLI_SET_IN, CLI_GOES_ON } cli_surround;

/* What the image shows around that part of it. */
cli_surround cli_surround_of(GBytes *image, cli_extent part);

#endif
