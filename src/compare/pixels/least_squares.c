/* Gaussian elimination, which needs no pivoting since the ridge makes the matrix definite. */
#include "compare/pixels/least_squares.h"

#include "base/integers.h"

void rbir_solve(const double *sums, int count, double ridge, double *weights) {
    double rows[RBIR_MOST_UNKNOWNS][RBIR_MOST_UNKNOWNS + 1];

    for (int i = 0; i < count; i++) {
        for (int j = 0; j <= count; j++)
            rows[i][j] = sums[rbir_max(i, j) * (count + 1) + rbir_min(i, j)];
        rows[i][i] += ridge + rows[i][i] / 10000;
    }
    for (int pivot = 0; pivot < count; pivot++)
        for (int i = 0; i < count; i++) {
            double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];

            for (int j = 0; j <= count; j++)
                rows[i][j] -= factor * rows[pivot][j];
        }
    for (int i = 0; i < count; i++)
        weights[i] = rows[i][count] / rows[i][i];
}
