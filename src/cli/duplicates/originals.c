/*
 * Where one picture lies within another, it was either cut out of that or set into it. Only the
 * second leaves seams around it.
 */
#include "cli/duplicates/originals.h"

#include <math.h>

#include "cli/duplicates/ranking.h"
#include "cli/duplicates/seams.h"
#include "compare/summary/mosaic.h"

/* Of a side: what placing one picture on another may be off by. */
#define TOLERANCE 0.03

/* Where all of one picture lies in the other, given the part that they share in each. */
static cli_extent extent_of(const cli_row *inner, rbir_box inner_box, const cli_row *outer,
                            rbir_box outer_box, bool is_mirrored) {
    double before[] = {is_mirrored ? inner->width - inner_box.right : inner_box.left,
                       inner_box.top};
    double scales[] = {
        (double)(outer_box.right - outer_box.left) / MAX(1, inner_box.right - inner_box.left),
        (double)(outer_box.bottom - outer_box.top) / MAX(1, inner_box.bottom - inner_box.top)};
    double left = outer_box.left - before[0] * scales[0];
    double top = outer_box.top - before[1] * scales[1];

    return (cli_extent){{left / outer->width, top / outer->height},
                        {(left + inner->width * scales[0]) / outer->width,
                         (top + inner->height * scales[1]) / outer->height}};
}

static bool lies_within(cli_extent part) {
    double least_length = 1;

    for (int axis = 0; axis < 2; axis++) {
        if (part.from[axis] < -TOLERANCE || part.to[axis] > 1 + TOLERANCE)
            return false;
        least_length = fmin(least_length, part.to[axis] - part.from[axis]);
    }
    return least_length < 1 - TOLERANCE;
}

static cli_surround surround_in(cli_connection *connection, const cli_row *row, cli_extent part) {
    g_autoptr(PGresult) result = CLI_QUERY(
        connection, "SELECT thumbnail FROM {table} t WHERE id = $1", cli_integer(row->id));
    g_autoptr(GBytes) thumbnail = PQntuples(result) > 0 ? cli_get_bytes(result, 0, 0) : NULL;

    return thumbnail ? cli_surround_of(thumbnail, part) : CLI_SURROUND_UNCLEAR;
}

bool cli_is_source_of_first(cli_connection *connection, const cli_version *edit) {
    const cli_row *first = &edit->first->entry->row, *own = &edit->entry->row;
    const rbir_shared_part *part = &edit->part;
    cli_extent in_first = extent_of(own, part->b_box, first, part->a_box, part->mirrored);
    cli_extent in_own = extent_of(first, part->a_box, own, part->b_box, part->mirrored);

    if (cli_compare_provenance(edit->entry, edit->first->entry) > 0)
        return false;
    if (lies_within(in_first))
        return surround_in(connection, first, in_first) == CLI_SET_IN;
    if (lies_within(in_own))
        return surround_in(connection, own, in_own) == CLI_GOES_ON;
    /* Less color may be no more than a stamp or a caption on a gray original. */
    return edit->first->colored_cells == 0 && edit->colored_cells > RBIR_MOSAIC_CELLS / 2;
}
