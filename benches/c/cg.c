// The twin of examples/src/npb/cg/, class W.
#include "harness.h"
#include "random.h"
#include "sparse.h"

enum { ORDER = 7000, POWER_OF_TWO = 8192, ENTRIES = 8, INNER_STEPS = 25, OUTER_STEPS = 15 };
static const double SHIFT = 12, SMALLEST_WEIGHT = 0.1;

typedef struct {
    uint32_t row, column;
    double value;
} Term;

static int by_position(const void *left, const void *right) {
    const Term *a = left, *b = right;
    return a->row != b->row ? (int)a->row - (int)b->row : (int)a->column - (int)b->column;
}

static int find(const Term *vector, int len, uint32_t row) {
    int index = 0;
    while (index < len && vector[index].row != row) index++;
    return index;
}

static Matrix random_matrix(void) {
    Term *terms = malloc(ORDER * ((ENTRIES + 1) * (ENTRIES + 1) + 1) * sizeof *terms);
    size_t count = 0;
    uint64_t stream = after(SEED_PI, 1);
    for (uint32_t i = 0; i < ORDER; i++) {
        Term vector[ENTRIES + 1];
        int len = 0;
        while (len < ENTRIES) {
            double value = draw(&stream);
            uint32_t row = POWER_OF_TWO * draw(&stream);
            if (row < ORDER && find(vector, len, row) == len) vector[len++] = (Term){row, 0, value};
        }
        int diagonal = find(vector, len, i);
        vector[diagonal] = (Term){i, 0, 0.5};
        len += diagonal == len;
        double weight = pow(SMALLEST_WEIGHT, (double)i / ORDER);
        for (int a = 0; a < len; a++)
            for (int b = 0; b < len; b++)
                terms[count++] = (Term){vector[a].row, vector[b].row, weight * vector[a].value * vector[b].value};
        terms[count++] = (Term){i, i, SMALLEST_WEIGHT - SHIFT};
    }
    qsort(terms, count, sizeof *terms, by_position);
    Matrix matrix = allocate_matrix(ORDER, count);
    for (size_t term = 0, stored = 0; term < count; term++) {
        if (term == 0 || by_position(&terms[term - 1], &terms[term]) != 0) {
            matrix.columns[stored] = terms[term].column;
            matrix.values[stored++] = 0;
        }
        matrix.values[stored - 1] += terms[term].value;
        matrix.row_starts[terms[term].row + 1] = stored;
    }
    free(terms);
    return matrix;
}

// The totals must be shared, so each is cleared by a `single nowait` at a point where no thread uses it.
static double xx, pq, gg, error, xz, zz;

// These two loops have functions of their own for `restrict`: without it, clang 19 gets their `simd` sums wrong.
static void restart(size_t n, const double *restrict x, double *restrict z, double *restrict g, double *restrict p) {
#pragma omp for simd reduction(+ : xx)
    for (size_t i = 0; i < n; i++) {
        z[i] = 0;
        g[i] = p[i] = x[i];
        xx += x[i] * x[i];
    }
}

static void descend(size_t n, double alpha, const double *restrict p, const double *restrict q, double *restrict z,
                    double *restrict g) {
#pragma omp for simd reduction(+ : gg)
    for (size_t i = 0; i < n; i++) {
        z[i] += alpha * p[i];
        g[i] -= alpha * q[i];
        gg += g[i] * g[i];
    }
}

static double solve(const Matrix *a, int steps) {
    size_t n = a->order;
    double *memory = calloc(5 * n, sizeof *memory);
    double *x = memory, *z = x + n, *g = z + n, *p = g + n, *q = p + n;
    for (size_t i = 0; i < n; i++) x[i] = 1;
#pragma omp parallel
    for (int step = 0; step < steps; step++) {
#pragma omp single nowait
        error = xz = zz = 0;
        restart(n, x, z, g, p);
        double rho = xx;
        for (int inner = 0; inner < INNER_STEPS; inner++) {
#pragma omp single nowait
            gg = 0;
#pragma omp for reduction(+ : pq)
            for (size_t i = 0; i < n; i++) {
                q[i] = row_times(a, i, p);
                pq += p[i] * q[i];
            }
            descend(n, rho / pq, p, q, z, g);
            double beta = gg / rho;
            rho = gg;
#pragma omp single nowait
            xx = pq = 0;
#pragma omp for simd
            for (size_t i = 0; i < n; i++) p[i] = g[i] + beta * p[i];
        }
#pragma omp for reduction(+ : error, xz, zz)
        for (size_t i = 0; i < n; i++) {
            double difference = x[i] - row_times(a, i, z);
            error += difference * difference;
            xz += x[i] * z[i];
            zz += z[i] * z[i];
        }
        double scale = 1 / sqrt(zz);
#pragma omp for simd
        for (size_t i = 0; i < n; i++) x[i] = scale * z[i];
    }
    free(memory);
    return 1 / xz;
}

void cg(void) {
    Matrix a = random_matrix();
    double eigenvalue = solve(&a, 1);
    while (more_samples()) {
        start();
        eigenvalue = solve(&a, OUTER_STEPS);
        stop();
    }
    report(1, SHIFT + eigenvalue);
}
