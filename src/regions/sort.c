/* A stable radix sort. */
#include "regions/sort.h"

#include <string.h>

void rbir_sort_keyed(rbir_keyed *list, int count, rbir_keyed *spare) {
    rbir_keyed *from = list, *to = spare;
    uint32_t differing = 0;

    for (int index = 1; index < count; index++)
        differing |= list[index].key ^ list[0].key;
    for (int shift = 0; shift < 32 && differing >> shift; shift += 8) {
        int starts[257] = {0};
        rbir_keyed *filled = to;

        for (int index = 0; index < count; index++)
            starts[(from[index].key >> shift & 255) + 1]++;
        for (int digit = 1; digit < 256; digit++)
            starts[digit] += starts[digit - 1];
        for (int index = 0; index < count; index++)
            to[starts[from[index].key >> shift & 255]++] = from[index];
        to = from;
        from = filled;
    }
    if (from != list)
        memcpy(list, from, count * sizeof *list);
}
