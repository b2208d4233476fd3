// OpenMP: a stencil with a reduction, sections, atomics and a task loop.

#include <math.h>

double relax(double *next, const double *grid, int rows, int columns) {
  double largest = 0;
#pragma omp parallel for collapse(2) reduction(max : largest)
  for (int i = 1; i < rows - 1; ++i)
    for (int j = 1; j < columns - 1; ++j) {
      const int at = i * columns + j;
      next[at] = (grid[at - 1] + grid[at + 1] + grid[at - columns] + grid[at + columns]) / 4;
      largest = fmax(largest, fabs(next[at] - grid[at]));
    }
  return largest;
}

void histogram(int *bins, const double *grid, int size) {
#pragma omp parallel
#pragma omp single
#pragma omp taskloop grainsize(64)
  for (int i = 0; i < size; ++i) {
#pragma omp atomic
    ++bins[(int)grid[i] & 15];
  }
}

void setEdges(double *grid, int rows, int columns, double heat) {
#pragma omp parallel sections
  {
#pragma omp section
    for (int j = 0; j < columns; ++j)
      grid[j] = heat;
#pragma omp section
    {
#pragma omp critical
      grid[(rows - 1) * columns] = -heat;
    }
  }
}
