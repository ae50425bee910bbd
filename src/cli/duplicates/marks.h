/* Finds where an edited picture differs from the first of its group, for the page. */
#ifndef RBIR_CLI_DUPLICATES_MARKS_H
#define RBIR_CLI_DUPLICATES_MARKS_H

#include "cli/duplicates/groups.h"

#define CLI_MARK_GRID 32

/* Places run from 0 to 1, across and then down. */
typedef struct cli_marks {
    /* The edit's place p is the first's origin + p x scale. A mirrored one has a negative scale. */
    double origin[2], scale[2];
    /* If not, as after a turn, only the boxes of the shared part are known. */
    bool is_aligned;
    int count;
    bool cells[CLI_MARK_GRID][CLI_MARK_GRID]; /* of the edit, by row: those that differ */
} cli_marks;

/* The previews are JPEG files: of the first, then of the edit. Safe on any thread. */
void cli_find_marks(GBytes *const *previews, const cli_row *first, const cli_member *edit,
                    cli_marks *marks);

#endif
