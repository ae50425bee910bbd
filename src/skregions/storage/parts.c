/* The runs that hold one run's postings. */
#include "skregions/storage/parts.h"

#include "skregions/storage/reader.h"

#define MISCOUNTED "a run's rows are miscounted"

static bool number_rows(skregions_index *index, skregions_part *input) {
    uint32 next = input->first_row;
    skregions_row_reader rows;

    input->numbers = palloc(input->run.rows * sizeof(uint32));
    skregions_begin_rows(&rows, index, &input->run);
    for (uint32 row = 0; row < input->run.rows; row++) {
        ItemPointer tid = skregions_read_row(&rows, row);

        if (!tid)
            return false;
        input->numbers[row] = skregions_is_dead(tid) ? SKREGIONS_DROPPED : next++;
    }
    if (next - input->first_row != input->run.rows - input->run.dead_rows)
        rbir_report_damage(index->relation, input->run.first, MISCOUNTED);
    return true;
}

/* Inputs come in the order of the meta page, which never changes. */
int skregions_find_parts(skregions_index *index, const skregions_run *run, skregions_part **parts) {
    skregions_part *found = *parts = palloc(index->meta.header.count * sizeof(skregions_part));
    uint32 rows = 0;
    int count = 0;

    found[count++] = (skregions_part){.run = *run};
    if (run->state < SKREGIONS_PLANNED)
        return count;
    SKREGIONS_EACH_RUN (input, &index->meta) {
        if (input->target == run->id) {
            found[count++] = (skregions_part){.run = *input, .first_row = rows};
            rows += input->rows - input->dead_rows;
        }
    }
    if (count == 1 || rows != run->rows)
        rbir_report_damage(index->relation, SKREGIONS_META_BLOCK, MISCOUNTED);
    for (int i = 1; i < count; i++)
        if (found[i].run.dead_rows > 0 && !number_rows(index, &found[i]))
            return 0;
    return count;
}
