/* What rbir search was asked. */
#ifndef RBIR_CLI_SEARCH_REQUEST_H
#define RBIR_CLI_SEARCH_REQUEST_H

#include "cli/files/image_file.h"

typedef enum cli_search_kind {
    CLI_SIMILAR,
    CLI_COPIES,
    CLI_CONTAINS,
    CLI_BY_COLOR
} cli_search_kind;

typedef struct cli_color {
    char code[sizeof "#rrggbb"];
    double weight;
} cli_color;

typedef struct cli_request {
    cli_search_kind kind;
    int limit;

    /* For CLI_BY_COLOR. */
    GArray *colors; /* of cli_color */
    bool is_of_subject;
    int least_percent; /* that each color must cover */

    /* For the other kinds. */
    const char *path;
    const rbir_box *region; /* or NULL */
    /* Set by cli_read_query. */
    cli_image_file file;
    int width, height;
    GBytes *thumbnail; /* as a row would hold it */
    /* Of the region, if there is one. */
    rbir_picture picture;
    GBytes *regions;
} cli_request;

/* Exits if the image is unreadable. */
void cli_read_query(cli_request *request);
void cli_clear_request(cli_request *request);

#endif
