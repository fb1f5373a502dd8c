// The twin of examples/src/npb/ep.rs, class W.
#include "harness.h"
#include "random.h"

enum { BATCH = 1 << 16, BLOCK = 512, RINGS = 10 };

static inline void tally_batch(size_t batch, double *sx, double *sy, uint64_t *restrict rings) {
    uint64_t stream = after(SEED_E, 2 * BATCH * batch);
    double x[BLOCK], y[BLOCK], t[BLOCK], logarithm[BLOCK], batch_x = 0, batch_y = 0;
    for (int block = 0; block < BATCH / BLOCK; block++) {
        size_t accepted = 0;
        for (int i = 0; i < BLOCK; i++) {
            double p = 2 * draw(&stream) - 1, q = 2 * draw(&stream) - 1, square = p * p + q * q;
            x[accepted] = p;
            y[accepted] = q;
            t[accepted] = square;
            accepted += square <= 1;
        }
        for (size_t i = 0; i < accepted; i++) logarithm[i] = log(t[i]);
#pragma omp simd
        for (size_t i = 0; i < accepted; i++) {
            double scale = sqrt(-2 * logarithm[i] / t[i]);
            x[i] *= scale;
            y[i] *= scale;
        }
        for (size_t i = 0; i < accepted; i++) {
            batch_x += x[i];
            batch_y += y[i];
            double p = fabs(x[i]), q = fabs(y[i]);
            rings[(uint32_t)(p > q ? p : q)] += 1;
        }
    }
    *sx += batch_x;
    *sy += batch_y;
}

void ep(void) {
    size_t pairs = opaque(1 << 25);
    double checksum = 0;
    while (more_samples()) {
        double sx = 0, sy = 0;
        uint64_t rings[RINGS] = {0};
        start();
#pragma omp parallel for schedule(dynamic) reduction(+ : sx, sy, rings)
        for (size_t batch = 0; batch < pairs / BATCH; batch++) tally_batch(batch, &sx, &sy, rings);
        stop();
        checksum = sx;
    }
    report(1, checksum);
}
