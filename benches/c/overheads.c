// The twins of src/work/overheads.rs.
#include "harness.h"

enum { SYNCHRONISATIONS = 1000, ITERATIONS = 50000 };

void region(void) {
    while (more_samples()) {
        start();
        for (int i = 0; i < SYNCHRONISATIONS; i++) {
#pragma omp parallel
            opaque(0);
        }
        stop();
    }
    report(SYNCHRONISATIONS, 0);
}

void barrier(void) {
    while (more_samples()) {
        start();
#pragma omp parallel
        for (int i = 0; i < SYNCHRONISATIONS; i++) {
#pragma omp barrier
        }
        stop();
    }
    report(SYNCHRONISATIONS, 0);
}

void single(void) {
    double count = 0;
    while (more_samples()) {
        count = 0;
        start();
#pragma omp parallel
        for (int i = 0; i < SYNCHRONISATIONS; i++) {
#pragma omp single
            count += 1;
        }
        stop();
    }
    report(SYNCHRONISATIONS, count);
}

void critical(void) {
    double count = 0;
    while (more_samples()) {
        count = 0;
        start();
#pragma omp parallel for
        for (int i = 0; i < ITERATIONS; i++) {
#pragma omp critical
            count += 1;
        }
        stop();
    }
    report(ITERATIONS, count);
}

void atomic(void) {
    double count = 0;
    while (more_samples()) {
        count = 0;
        start();
#pragma omp parallel for
        for (int i = 0; i < ITERATIONS; i++) {
#pragma omp atomic
            count += 1;
        }
        stop();
    }
    report(ITERATIONS, count);
}

void dynamic(void) {
    while (more_samples()) {
        start();
#pragma omp parallel for schedule(dynamic, 1)
        for (size_t i = 0; i < ITERATIONS; i++) opaque(i);
        stop();
    }
    report(ITERATIONS, 0);
}
