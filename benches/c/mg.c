// The twin of examples/src/npb/mg/, class W.
#include "harness.h"
#include "random.h"

enum { DEPTH = 7, CYCLES = 4, CHARGES = 10, MAX_SIDE = 256, FIRST = 8, PARALLEL_SIDE = 16 };

typedef struct {
    size_t n;
    double *u, *v, *residual;
} Level;

typedef struct {
    _Alignas(64) double centre[MAX_SIDE + 2 * FIRST], sides[MAX_SIDE + 2 * FIRST], diagonals[MAX_SIDE + 2 * FIRST];
} Row;

static inline void load(Row *restrict row, const double *restrict grid, size_t n, size_t j, size_t k) {
    size_t south = ((j + n - 1) & (n - 1)) * n, north = ((j + 1) & (n - 1)) * n, middle = j * n;
    const double *below = grid + ((k + n - 1) & (n - 1)) * n * n, *above = grid + ((k + 1) & (n - 1)) * n * n;
    const double *here = grid + k * n * n;
    double *centre = row->centre + FIRST, *sides = row->sides + FIRST, *diagonals = row->diagonals + FIRST;
    memcpy(centre, here + middle, n * sizeof *centre);
#pragma omp simd
    for (size_t i = 0; i < n; i++) sides[i] = here[south + i] + here[north + i] + below[middle + i] + above[middle + i];
#pragma omp simd
    for (size_t i = 0; i < n; i++) diagonals[i] = below[south + i] + below[north + i] + above[south + i] + above[north + i];
    centre[-1] = centre[n - 1], centre[n] = centre[0];
    sides[-1] = sides[n - 1], sides[n] = sides[0];
    diagonals[-1] = diagonals[n - 1], diagonals[n] = diagonals[0];
}

static inline double ends(const double *padded, size_t i) { return padded[FIRST + i - 1] + padded[FIRST + i + 1]; }
static inline double centre(const Row *row, size_t i) { return row->centre[FIRST + i]; }
static inline double faces(const Row *row, size_t i) { return ends(row->centre, i) + row->sides[FIRST + i]; }
static inline double edges(const Row *row, size_t i) { return ends(row->sides, i) + row->diagonals[FIRST + i]; }
static inline double corners(const Row *row, size_t i) { return ends(row->diagonals, i); }

static void clear(size_t n, double *u) {
#pragma omp parallel for if (n >= PARALLEL_SIDE)
    for (size_t k = 0; k < n; k++) memset(u + k * n * n, 0, n * n * sizeof *u);
}

static void restrict_grid(size_t n, const double *restrict fine, double *restrict coarse) {
#pragma omp parallel for if (n >= PARALLEL_SIDE)
    for (size_t k = 0; k < n; k++) {
        Row row;
        for (size_t j = 0; j < n; j++) {
            load(&row, fine, 2 * n, 2 * j + 1, 2 * k + 1);
#pragma omp simd
            for (size_t i = 0; i < n; i++)
                coarse[(k * n + j) * n + i] = 0.5 * centre(&row, 2 * i + 1) + 0.25 * faces(&row, 2 * i + 1) +
                                              0.125 * edges(&row, 2 * i + 1) + 0.0625 * corners(&row, 2 * i + 1);
        }
    }
}

static void prolong(size_t n, const double *restrict coarse, double *restrict fine) {
#pragma omp parallel for if (n >= PARALLEL_SIDE)
    for (size_t k = 0; k < n; k++) {
        size_t half = n / 2;
        const double *below = coarse + ((k + n - 1) & (n - 1)) / 2 * half * half, *above = coarse + k / 2 * half * half;
        double means[MAX_SIDE + 2];
        for (size_t j = 0; j < n; j++) {
            size_t south = ((j + n - 1) & (n - 1)) / 2 * half, north = j / 2 * half;
#pragma omp simd
            for (size_t i = 0; i < half; i++)
                means[i + 1] = 0.25 * (below[south + i] + below[north + i] + above[south + i] + above[north + i]);
            means[0] = means[half];
            double *restrict pairs = fine + (k * n + j) * n;
#pragma omp simd
            for (size_t i = 0; i < half; i++) {
                pairs[2 * i] += 0.5 * (means[i] + means[i + 1]);
                pairs[2 * i + 1] += means[i + 1];
            }
        }
    }
}

static void find_residual(size_t n, const double *restrict u, const double *restrict v, double *restrict residual) {
#pragma omp parallel for if (n >= PARALLEL_SIDE)
    for (size_t k = 0; k < n; k++) {
        Row row;
        for (size_t j = 0; j < n; j++) {
            load(&row, u, n, j, k);
            size_t first = (k * n + j) * n;
#pragma omp simd
            for (size_t i = 0; i < n; i++)
                residual[first + i] = v[first + i] - (-8.0 / 3 * centre(&row, i) + 1.0 / 6 * edges(&row, i) +
                                                      1.0 / 12 * corners(&row, i));
        }
    }
}

static void smooth(size_t n, const double *restrict residual, double *restrict u) {
#pragma omp parallel for if (n >= PARALLEL_SIDE)
    for (size_t k = 0; k < n; k++) {
        Row row;
        for (size_t j = 0; j < n; j++) {
            load(&row, residual, n, j, k);
#pragma omp simd
            for (size_t i = 0; i < n; i++)
                u[(k * n + j) * n + i] +=
                    -3.0 / 8 * centre(&row, i) + 1.0 / 32 * faces(&row, i) - 1.0 / 64 * edges(&row, i);
        }
    }
}

static const double *correction(const double *fine_residual, Level *level) {
    size_t n = level->n;
    restrict_grid(n, fine_residual, level->v);
    clear(n, level->u);
    if (n == 2) {
        smooth(n, level->v, level->u);
    } else {
        prolong(n, correction(level->v, level + 1), level->u);
        find_residual(n, level->u, level->v, level->residual);
        smooth(n, level->residual, level->u);
    }
    return level->u;
}

static double solve(Level *levels, int cycles) {
    size_t n = levels->n;
    double *u = levels->u, *v = levels->v, *residual = levels->residual, sum = 0;
    clear(n, u);
    find_residual(n, u, v, residual);
    for (int cycle = 0; cycle < cycles; cycle++) {
        prolong(n, correction(residual, levels + 1), u);
        find_residual(n, u, v, residual);
        smooth(n, residual, u);
        find_residual(n, u, v, residual);
    }
#pragma omp parallel for simd reduction(+ : sum)
    for (size_t i = 0; i < n * n * n; i++) sum += residual[i] * residual[i];
    return sqrt(sum / (double)(n * n * n));
}

static void place_charges(double *v, size_t len, double sign) {
    uint64_t stream = SEED_PI;
    double largest[CHARGES];
    size_t points[CHARGES] = {0};
    for (int slot = 0; slot < CHARGES; slot++) largest[slot] = -INFINITY;
    for (size_t point = 0; point < len; point++) {
        double number = sign * draw(&stream);
        if (number <= largest[0]) continue;
        int slot = 0;
        for (; slot + 1 < CHARGES && largest[slot + 1] < number; slot++)
            largest[slot] = largest[slot + 1], points[slot] = points[slot + 1];
        largest[slot] = number, points[slot] = point;
    }
    for (int slot = 0; slot < CHARGES; slot++) v[points[slot]] = sign;
}

void mg(void) {
    double norm = 0;
    while (more_samples()) {
        Level levels[DEPTH];
        for (int level = 0; level < DEPTH; level++) {
            size_t n = opaque(1 << (DEPTH - level)), len = n * n * n;
            levels[level] = (Level){n, calloc(len, 8), calloc(len, 8), calloc(len, 8)};
        }
        place_charges(levels->v, 1 << 3 * DEPTH, 1);
        place_charges(levels->v, 1 << 3 * DEPTH, -1);
        solve(levels, 1);
        start();
        norm = solve(levels, CYCLES);
        stop();
        for (Level *level = levels; level < levels + DEPTH; level++) free(level->u), free(level->v), free(level->residual);
    }
    report(1, norm);
}
