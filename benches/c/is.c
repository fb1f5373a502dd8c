// The twin of examples/src/npb/is.rs, class W.
#include "harness.h"
#include "random.h"

enum { ROUNDS = 10 };
static const size_t PROBES[] = {357773, 934767, 875723, 898999, 404505};

// Returns the sum of the probes' ranks.
static double rank_round(uint32_t round, uint32_t *restrict keys, size_t len, uint32_t *restrict ranks, size_t bound) {
    keys[round] = round;
    keys[round + ROUNDS] = bound - round;
    memset(ranks, 0, bound * sizeof *ranks);
#pragma omp parallel for reduction(+ : ranks[ : bound])
    for (size_t i = 0; i < len; i++) ranks[keys[i]] += 1;
    uint32_t smaller = 0;
    for (size_t value = 0; value < bound; value++) {
        uint32_t count = ranks[value];
        ranks[value] = smaller;
        smaller += count;
    }
    double sum = 0;
    for (int probe = 0; probe < 5; probe++) sum += ranks[keys[PROBES[probe]]];
    return sum;
}

void is(void) {
    size_t len = opaque(1 << 20), bound = opaque(1 << 16);
    double checksum = 0;
    while (more_samples()) {
        uint32_t *keys = malloc(len * sizeof *keys), *ranks = malloc(bound * sizeof *ranks);
        uint64_t stream = SEED_PI;
        for (size_t i = 0; i < len; i++)
            keys[i] = (double)(bound / 4) * (draw(&stream) + draw(&stream) + draw(&stream) + draw(&stream));
        rank_round(1, keys, len, ranks, bound);
        checksum = 0;
        start();
        for (int round = 1; round <= ROUNDS; round++) checksum += rank_round(round, keys, len, ranks, bound);
        stop();
        free(keys);
        free(ranks);
    }
    report(1, checksum);
}
