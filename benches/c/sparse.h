// The twin of the matrix in examples/src/npb/cg/matrix.rs.
typedef struct {
    size_t order;
    size_t *row_starts;
    uint32_t *columns;
    double *values;
} Matrix;

static inline Matrix allocate_matrix(size_t order, size_t entries) {
    return (Matrix){order, calloc(order + 1, sizeof(size_t)), malloc(entries * sizeof(uint32_t)),
                    malloc(entries * sizeof(double))};
}

static inline double row_times(const Matrix *a, size_t row, const double *restrict x) {
    const uint32_t *restrict columns = a->columns;
    const double *restrict values = a->values;
    size_t first = a->row_starts[row], end = a->row_starts[row + 1];
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = first; k < end; k++) sum += values[k] * x[columns[k]];
    return sum;
}
