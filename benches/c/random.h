// The twin of examples/src/npb/random.rs.
static const uint64_t MULTIPLIER = 1220703125, ONE = 0x3ffull << 52;
enum { SEED_E = 271828183, SEED_PI = 314159265 };

static inline uint64_t after(uint64_t state, size_t draws) {
    for (uint64_t power = MULTIPLIER; draws > 0; draws /= 2, power *= power)
        if (draws % 2 == 1) state *= power;
    return state;
}

static inline double draw(uint64_t *state) {
    *state *= MULTIPLIER;
    union {
        uint64_t bits;
        double value;
    } number = {ONE | *state << 18 >> 12};
    return number.value - 1;
}
