/* Ridge regression from sums of products. */
#ifndef RBIR_COMPARE_LEAST_SQUARES_H
#define RBIR_COMPARE_LEAST_SQUARES_H

#define RBIR_MOST_UNKNOWNS 8

/* The sums are the lower triangle of a square of count + 1, whose last index is the target's. */
void rbir_solve(const double *sums, int count, double ridge, double *weights);

#endif
