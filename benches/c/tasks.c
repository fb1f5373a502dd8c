// The twins of src/work/tasks.rs and examples/src/cholesky.rs.
#include "harness.h"

static uint64_t fibonacci(uint32_t n) {
    if (n < 2) return n;
    uint64_t a, b;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
#pragma omp task shared(b)
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

void fib(void) {
    uint64_t result = 0;
    while (more_samples()) {
        start();
#pragma omp parallel
#pragma omp single
        result = fibonacci(opaque(25));
        stop();
    }
    report(1, result);
}

void chain(void) {
    enum { TASKS = 100000 };
    uint32_t state = 0;
    while (more_samples()) {
        state = 0;
        start();
#pragma omp parallel
#pragma omp single
        for (uint32_t i = 0; i < TASKS; i++) {
#pragma omp task depend(inout : state)
            state = state * 31 + i;
        }
        stop();
    }
    report(TASKS, state);
}

void wavefront(void) {
    size_t n = opaque(318);
    double *a = pattern(n * n, 1);
    while (more_samples()) {
        start();
#pragma omp parallel
#pragma omp single
        for (size_t i = 1; i < n; i++) {
            for (size_t j = 1; j < n; j++) {
#pragma omp task depend(in : a[(i - 1) * n + j], a[i * n + j - 1]) depend(out : a[i * n + j])
                a[i * n + j] = 0.5 * (a[(i - 1) * n + j] + a[i * n + j - 1]);
            }
        }
        stop();
    }
    report((n - 1) * (n - 1), weighted_sum(a, n * n));
}

enum { TILE = 32, TILES = 24, ORDER = TILE * TILES };
typedef double Tile[TILE][TILE];

static void factorise_tile(Tile a) {
    for (int k = 0; k < TILE; k++) {
        double pivot = sqrt(a[k][k]);
        for (int j = k; j < TILE; j++) a[k][j] /= pivot;
        for (int i = k + 1; i < TILE; i++)
            for (int j = i; j < TILE; j++) a[i][j] -= a[k][i] * a[k][j];
    }
}

static inline void subtract_rows(double *restrict row, Tile weights, int column, Tile rows, int count) {
    for (int k = 0; k < count; k++)
        for (int j = 0; j < TILE; j++) row[j] -= weights[k][column] * rows[k][j];
}

static void solve(Tile u, Tile a) {
    for (int i = 0; i < TILE; i++) {
        double row[TILE];
        memcpy(row, a[i], sizeof row);
        subtract_rows(row, u, i, a, i);
        for (int j = 0; j < TILE; j++) a[i][j] = row[j] / u[i][i];
    }
}

static void update(Tile a, Tile b, Tile c) {
    for (int i = 0; i < TILE; i++) {
        double row[TILE];
        memcpy(row, c[i], sizeof row);
        subtract_rows(row, a, i, b, TILE);
        memcpy(c[i], row, sizeof row);
    }
}

void cholesky(void) {
    Tile(*tiles)[TILES] = malloc(TILES * sizeof *tiles);
    while (more_samples()) {
        for (int i = 0; i < ORDER; i++)
            for (int j = 0; j < ORDER; j++)
                tiles[i / TILE][j / TILE][i % TILE][j % TILE] = (fmin(i, j) + 1) / (fmax(i, j) + 1);
        start();
#pragma omp parallel
#pragma omp single
        for (int k = 0; k < TILES; k++) {
#pragma omp task depend(inout : tiles[k][k])
            factorise_tile(tiles[k][k]);
            for (int j = k + 1; j < TILES; j++) {
#pragma omp task depend(in : tiles[k][k]) depend(inout : tiles[k][j])
                solve(tiles[k][k], tiles[k][j]);
            }
            for (int i = k + 1; i < TILES; i++) {
                for (int j = i; j < TILES; j++) {
#pragma omp task depend(in : tiles[k][i], tiles[k][j]) depend(inout : tiles[i][j])
                    update(tiles[k][i], tiles[k][j], tiles[i][j]);
                }
            }
        }
        stop();
    }
    double sum = 0;
    for (int i = 0; i < ORDER; i++)
        for (int j = i; j < ORDER; j++) sum += tiles[i / TILE][j / TILE][i % TILE][j % TILE];
    report(1, sum);
}
