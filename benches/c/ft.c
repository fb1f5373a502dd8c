// The twin of examples/src/npb/ft/, class W.
#include "harness.h"
#include "random.h"

enum { LANES = 8, MAX_SIDE = 256, STEPS = 6 };
static const double DIFFUSIVITY = 1e-6;

typedef struct {
    _Alignas(64) double re[LANES];
    double im[LANES];
} Block;

typedef struct {
    size_t n, bit_reversed[MAX_SIDE];
    double sines[MAX_SIDE], cosines[MAX_SIDE];
} Fft;

static Fft plan(size_t n, double sign) {
    Fft fft = {.n = n};
    for (size_t half = 1; half < n; half *= 2) {
        for (size_t k = 0; k < half; k++) {
            fft.sines[half + k] = sin(sign * M_PI * (double)k / (double)half);
            fft.cosines[half + k] = cos(M_PI * (double)k / (double)half);
            fft.bit_reversed[half + k] = fft.bit_reversed[k] + n / half / 2;
        }
    }
    return fft;
}

static inline void butterflies(const Fft *restrict fft, Block *restrict line) {
    for (size_t half = 1; half < fft->n; half *= 2) {
        for (size_t group = 0; group < fft->n; group += 2 * half) {
            for (size_t k = 0; k < half; k++) {
                Block *restrict a = &line[group + k], *restrict b = a + half;
                double sine = fft->sines[half + k], cosine = fft->cosines[half + k];
#pragma omp simd
                for (int lane = 0; lane < LANES; lane++) {
                    double re = cosine * b->re[lane] - sine * b->im[lane], im = cosine * b->im[lane] + sine * b->re[lane];
                    double a_re = a->re[lane], a_im = a->im[lane];
                    a->re[lane] = a_re + re, a->im[lane] = a_im + im;
                    b->re[lane] = a_re - re, b->im[lane] = a_im - im;
                }
            }
        }
    }
}

static void transform_columns(const Fft *restrict fft, Block *restrict matrix, size_t width) {
    Block line[MAX_SIDE];
    for (size_t column = 0; column < width; column++) {
        for (size_t i = 0; i < fft->n; i++) line[i] = matrix[fft->bit_reversed[i] * width + column];
        butterflies(fft, line);
        for (size_t row = 0; row < fft->n; row++) matrix[row * width + column] = line[row];
    }
}

// Gathers one lane of eight blocks that lie `stride` apart.
static inline void transpose(Block *restrict to, const Block *restrict tile, size_t stride, int lane) {
    for (int row = 0; row < LANES; row++) {
        to->re[row] = tile[row * stride].re[lane];
        to->im[row] = tile[row * stride].im[lane];
    }
}

static void transform_rows(const Fft *restrict fft, Block *restrict matrix, size_t height) {
    Block line[MAX_SIDE];
    size_t width = fft->n / LANES;
    for (Block *rows = matrix; rows < matrix + height * width; rows += fft->n) {
        for (size_t column = 0; column < width; column++)
            for (int x = 0; x < LANES; x++)
                transpose(&line[fft->bit_reversed[column * LANES + x]], &rows[column], width, x);
        butterflies(fft, line);
        for (size_t column = 0; column < width; column++)
            for (int row = 0; row < LANES; row++) transpose(&rows[row * width + column], &line[column * LANES], 1, row);
    }
}

static void gather_rows(const Block *field, size_t source_len, size_t index, size_t width, Block *part, size_t rows) {
    for (size_t row = 0; row < rows; row++)
        memcpy(&part[row * width], &field[row * source_len + index * width], width * sizeof *part);
}

static void transform_start_field(size_t nx, size_t ny, size_t nz, Block *planes, Block *spectrum) {
    Fft along_x = plan(nx, 1), along_y = plan(ny, 1), along_z = plan(nz, 1);
    size_t width = nx / LANES;
#pragma omp parallel for
    for (size_t z = 0; z < nz; z++) {
        Block *plane = &planes[z * ny * width];
        uint64_t stream = after(SEED_PI, 2 * nx * ny * z);
        for (size_t block = 0; block < ny * width; block++) {
            for (int lane = 0; lane < LANES; lane++) {
                plane[block].re[lane] = draw(&stream);
                plane[block].im[lane] = draw(&stream);
            }
        }
        transform_columns(&along_y, plane, width);
        transform_rows(&along_x, plane, ny);
    }
#pragma omp parallel for
    for (size_t y = 0; y < ny; y++) {
        gather_rows(planes, ny * width, y, width, &spectrum[y * nz * width], nz);
        transform_columns(&along_z, &spectrum[y * nz * width], width);
    }
}

static void damping(double *factors, size_t n, double time) {
    for (size_t k = 0; k < n; k++) factors[k] = exp(-4 * DIFFUSIVITY * M_PI * M_PI * time * pow(fmin(k, n - k), 2));
}

static void evolve(size_t nx, size_t ny, size_t nz, double time, const Block *spectrum, Block *slabs, Block *planes) {
    Fft along_x = plan(nx, -1), along_y = plan(ny, -1), along_z = plan(nz, -1);
    double damp_x[MAX_SIDE], damp_y[MAX_SIDE], damp_z[MAX_SIDE];
    damping(damp_x, nx, time), damping(damp_y, ny, time), damping(damp_z, nz, time);
    size_t width = nx / LANES;
#pragma omp parallel for
    for (size_t y = 0; y < ny; y++) {
        for (size_t z = 0; z < nz; z++) {
            double damp_yz = damp_y[y] * damp_z[z];
            for (size_t x = 0; x < width; x++) {
                const Block *restrict from = &spectrum[(y * nz + z) * width + x];
                Block *restrict to = &slabs[(y * nz + z) * width + x];
#pragma omp simd
                for (int lane = 0; lane < LANES; lane++) {
                    double factor = damp_x[x * LANES + lane] * damp_yz;
                    to->re[lane] = from->re[lane] * factor;
                    to->im[lane] = from->im[lane] * factor;
                }
            }
        }
        transform_columns(&along_z, &slabs[y * nz * width], width);
    }
#pragma omp parallel for
    for (size_t z = 0; z < nz; z++) {
        Block *plane = &planes[z * ny * width];
        gather_rows(slabs, nz * width, z, width, plane, ny);
        transform_columns(&along_y, plane, width);
        transform_rows(&along_x, plane, ny);
    }
}

static Block *touched_field(size_t blocks) {
    Block *field = aligned_alloc(_Alignof(Block), blocks * sizeof *field);
    return memset((void *)opaque((size_t)field), 0, blocks * sizeof *field);
}

void ft(void) {
    size_t nx = opaque(128), ny = opaque(128), nz = opaque(32), blocks = nx * ny * nz / LANES;
    double checksum = 0;
    while (more_samples()) {
        Block *planes = touched_field(blocks), *spectrum = touched_field(blocks), *slabs = touched_field(blocks);
        checksum = 0;
        start();
        transform_start_field(nx, ny, nz, planes, spectrum);
        for (int step = 1; step <= STEPS; step++) {
            evolve(nx, ny, nz, step, spectrum, slabs, planes);
            for (size_t m = 1; m <= 1024; m++) {
                size_t point = (5 * m % nz * ny + 3 * m % ny) * nx + m % nx;
                checksum += planes[point / LANES].re[point % LANES] + planes[point / LANES].im[point % LANES];
            }
        }
        stop();
        free(planes), free(spectrum), free(slabs);
    }
    report(1, checksum / (double)(nx * ny * nz));
}
