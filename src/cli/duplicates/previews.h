/* Makes what the page shows of each file. */
#ifndef RBIR_CLI_DUPLICATES_PREVIEWS_H
#define RBIR_CLI_DUPLICATES_PREVIEWS_H

#include "cli/duplicates/marks.h"

typedef struct cli_preview {
    GBytes *jpeg;     /* or NULL, for the browser to show the file itself */
    cli_marks *marks; /* for an edited file that is no spare */
} cli_preview;

/*
 * Returns a GArray of previews for each group. Unless they are to be embedded, there is no JPEG of
 * a file that a browser can show.
 */
GPtrArray *cli_make_previews(cli_library *library, GArray *const *groups, size_t count,
                             bool embeds);

#endif
