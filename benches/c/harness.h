// The timing of a C twin. It follows src/sample.rs, and is built with -DWORK=<the function to run>.
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SAMPLES = 1000 };
static const double BUDGET = 0.12;

static double samples[MAX_SAMPLES], first_began, sample_began;
static int sample_count;

// The loop of every twin is `while (more_samples()) { start(); ...; stop(); }`.
static inline int more_samples(void) {
    if (sample_count == 0) {
        first_began = omp_get_wtime();
        return 1;
    }
    return sample_count < MAX_SAMPLES && omp_get_wtime() - first_began < BUDGET;
}

static inline void start(void) { sample_began = omp_get_wtime(); }

static inline void stop(void) { samples[sample_count++] = omp_get_wtime() - sample_began; }

static inline int by_value(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

// Prints the median or mean time of one of a sample's operations, and the checksum.
static inline void report(double operations, double checksum) {
    qsort(samples, sample_count, sizeof *samples, by_value);
    double mean = 0, median = samples[(sample_count - 1) / 2];
    for (int i = 0; i < sample_count; i++) mean += samples[i] / sample_count;
    printf("%.17g %.17g\n", (getenv("BENCH_MEAN") ? mean : median) / operations, checksum);
}

// Like Rust's `black_box`: the compiler must assume that the value is used and changed.
static inline size_t opaque(size_t value) {
    __asm__ volatile("" : "+r"(value) : : "memory");
    return value;
}

// The input of the loops, as `pattern` in src/work/data.rs makes it.
static inline double *pattern(size_t len, size_t seed) {
    double *values = malloc(len * sizeof *values);
    for (size_t i = 0; i < len; i++) values[i] = (double)((i + 1) * (2 * seed + 37) % 1009) / 1009;
    return values;
}

// A checksum that depends on where each value lies.
static inline double weighted_sum(const double *values, size_t len) {
    double sum = 0;
    for (size_t i = 0; i < len; i++) sum += values[i] * (double)(1 + i % 7);
    return sum;
}

void WORK(void);

int main(void) { WORK(); }
