/*
 * The copy's own noise is in both maps alike, so their difference shows a digit that stands out in
 * neither. A better source is far ahead in some block, and far behind in none.
 */
#include "compare/misfit/misfit_map.h"

#include "compare/pixels/pair.h"

#define CLEAR_FACTOR 1.5F
#define CLEAR_MARGIN 1.5F

int rbir_better_misfit_map(const rbir_misfit_map *first, const rbir_misfit_map *second) {
    float ahead = 0, behind = 0;

    for (int32_t i = 0; i < first->count && first->count == second->count; i++) {
        ahead = rbir_greater(ahead, second->peaks[i] - first->peaks[i]);
        behind = rbir_greater(behind, first->peaks[i] - second->peaks[i]);
    }
    return (ahead > CLEAR_FACTOR * behind + CLEAR_MARGIN) -
           (behind > CLEAR_FACTOR * ahead + CLEAR_MARGIN);
}
