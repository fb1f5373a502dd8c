// The twins of src/work/loops.rs.
#include "harness.h"
#include "sparse.h"

static void time_dot(size_t n, int repeats) {
    const double *restrict x = pattern(n, 1), *restrict y = pattern(n, 2);
    double sum = 0;
    while (more_samples()) {
        start();
        for (int repeat = 0; repeat < repeats; repeat++) {
            sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
            for (size_t i = 0; i < n; i++) sum += x[i] * y[i];
        }
        stop();
    }
    report(repeats, sum);
}

void short_dot(void) { time_dot(opaque(4096), 200); }

void long_dot(void) { time_dot(opaque(1000000), 1); }

void triad(void) {
    size_t n = opaque(8000000);
    double *restrict a = pattern(n, 1);
    const double *restrict b = pattern(n, 2), *restrict c = pattern(n, 3);
    while (more_samples()) {
        start();
#pragma omp parallel for simd
        for (size_t i = 0; i < n; i++) a[i] = b[i] + 0.4 * c[i];
        stop();
    }
    report(1, weighted_sum(a, n));
}

void sparse_product(void) {
    size_t n = opaque(50000), k = 0;
    Matrix a = allocate_matrix(n, 32 * n);
    for (size_t row = 0; row < n; row++) {
        for (size_t entry = 0; entry < 8 + row % 25; entry++, k++) {
            a.columns[k] = (row + 17 * entry * entry) % n;
            a.values[k] = 1.0 / (double)(1 + entry);
        }
        a.row_starts[row + 1] = k;
    }
    const double *restrict x = pattern(n, 1);
    double *restrict y = pattern(n, 2);
    while (more_samples()) {
        start();
#pragma omp parallel for
        for (size_t i = 0; i < n; i++) y[i] = row_times(&a, i, x);
        stop();
    }
    report(1, weighted_sum(y, n));
}

static void sweep(size_t n, const double *restrict u, double *restrict next) {
#pragma omp for
    for (size_t i = 1; i < n - 1; i++) {
#pragma omp simd
        for (size_t j = 1; j < n - 1; j++)
            next[i * n + j] = 0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1]);
    }
}

void jacobi(void) {
    enum { SWEEPS = 100 };
    size_t n = opaque(128);
    const double *initial = pattern(n * n, 1);
    double *u = pattern(n * n, 1), *next = pattern(n * n, 1);
    while (more_samples()) {
        memcpy(u, initial, n * n * sizeof *u);
        start();
#pragma omp parallel
        for (int pair = 0; pair < SWEEPS / 2; pair++) {
            sweep(n, u, next);
            sweep(n, next, u);
        }
        stop();
    }
    report(SWEEPS, weighted_sum(u, n * n));
}

static double largest_change(size_t n, const double *restrict u, double *restrict next) {
    double change = 0;
#pragma omp parallel for reduction(max : change)
    for (size_t i = 1; i < n - 1; i++) {
#pragma omp simd reduction(max : change)
        for (size_t j = 1; j < n - 1; j++) {
            double mean = 0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1]);
            double here = fabs(mean - u[i * n + j]);
            next[i * n + j] = mean;
            change = here > change ? here : change;
        }
    }
    return change;
}

void residual(void) {
    enum { SWEEPS = 100 };
    size_t n = opaque(128);
    const double *u = pattern(n * n, 1);
    double *next = pattern(n * n, 2), change = 0;
    while (more_samples()) {
        start();
        for (int sweep = 0; sweep < SWEEPS; sweep++) change = largest_change(n, u, next);
        stop();
    }
    report(SWEEPS, change + weighted_sum(next, n * n));
}

void nbody(void) {
    enum { REPEATS = 50 };
    size_t n = opaque(128);
    const double *restrict x = pattern(n, 1), *restrict y = pattern(n, 2), *restrict z = pattern(n, 3);
    const double *restrict mass = pattern(n, 4);
    double(*restrict accelerations)[3] = calloc(n, sizeof *accelerations);
    while (more_samples()) {
        start();
        for (int repeat = 0; repeat < REPEATS; repeat++) {
#pragma omp parallel for
            for (size_t i = 0; i < n; i++) {
                double ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
                for (size_t j = 0; j < n; j++) {
                    double dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
                    double square = dx * dx + dy * dy + dz * dz + 0.01;
                    double pull = mass[j] / (square * sqrt(square));
                    ax += pull * dx;
                    ay += pull * dy;
                    az += pull * dz;
                }
                accelerations[i][0] = ax;
                accelerations[i][1] = ay;
                accelerations[i][2] = az;
            }
        }
        stop();
    }
    report(REPEATS, weighted_sum(*accelerations, 3 * n));
}
