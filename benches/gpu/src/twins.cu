// The kernels of ours.rs, as a CUDA programmer would write them. They check no subscript.

#define KERNEL extern "C" __global__ void
#define IN(T) const T *__restrict__
#define OUT(T) T *__restrict__
#define GRID_STRIDE(i, n) \
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += (size_t)gridDim.x * blockDim.x)

KERNEL empty() {}

KERNEL copy(size_t n, IN(double) a, IN(double) b, OUT(double) c) {
    GRID_STRIDE(i, n) c[i] = a[i];
}

KERNEL scale(size_t n, IN(double) a, IN(double) b, OUT(double) c) {
    GRID_STRIDE(i, n) c[i] = 0.4 * a[i];
}

KERNEL add(size_t n, IN(double) a, IN(double) b, OUT(double) c) {
    GRID_STRIDE(i, n) c[i] = a[i] + b[i];
}

KERNEL triad(size_t n, IN(double) a, IN(double) b, OUT(double) c) {
    GRID_STRIDE(i, n) c[i] = a[i] + 0.4 * b[i];
}

__device__ double warp_sum(double sum) {
    for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    return sum;
}

KERNEL dot(size_t n, IN(double) a, IN(double) b, OUT(double) total) {
    __shared__ double warps[32];
    double sum = 0;
    GRID_STRIDE(i, n) sum += a[i] * b[i];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < 32) {
        sum = warp_sum(threadIdx.x < blockDim.x / 32 ? warps[threadIdx.x] : 0);
        if (threadIdx.x == 0) atomicAdd(total, sum);
    }
}

KERNEL stencil(size_t n, IN(double) u, IN(double) f, OUT(double) next) {
    GRID_STRIDE(cell, (n - 2) * (n - 2)) {
        size_t k = (cell / (n - 2) + 1) * n + cell % (n - 2) + 1;
        next[k] = 0.25 * (u[k - n] + u[k + n] + u[k - 1] + u[k + 1] + f[k]);
    }
}

KERNEL sparse(size_t n, IN(unsigned) starts, IN(unsigned) columns, IN(double) values, IN(double) x, OUT(double) y) {
    GRID_STRIDE(row, n) {
        double sum = 0;
        for (size_t k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
        y[row] = sum;
    }
}

struct Body {
    double x, y, z;
};

KERNEL nbody(size_t n, IN(Body) positions, IN(double) masses, OUT(Body) pulls) {
    GRID_STRIDE(i, n) {
        Body own = positions[i], pull = {0, 0, 0};
        for (size_t j = 0; j < n; j++) {
            double x = positions[j].x - own.x, y = positions[j].y - own.y, z = positions[j].z - own.z;
            double square = x * x + y * y + z * z + 0.01;
            double weight = masses[j] / (square * sqrt(square));
            pull.x += weight * x;
            pull.y += weight * y;
            pull.z += weight * z;
        }
        pulls[i] = pull;
    }
}

#define TILE 16

KERNEL matmul(size_t n, IN(double) a, IN(double) b, OUT(double) c) {
    __shared__ double left[TILE][TILE], right[TILE][TILE];
    size_t tiles = n / TILE, i = threadIdx.x / TILE, j = threadIdx.x % TILE;
    for (size_t tile = blockIdx.x; tile < tiles * tiles; tile += gridDim.x) {
        size_t row = tile / tiles * TILE + i, column = tile % tiles * TILE + j;
        double sum = 0;
        for (size_t bk = 0; bk < tiles; bk++) {
            left[i][j] = a[row * n + bk * TILE + j];
            right[i][j] = b[(bk * TILE + i) * n + column];
            __syncthreads();
            for (int k = 0; k < TILE; k++) sum += left[i][k] * right[k][j];
            __syncthreads();
        }
        c[row * n + column] = sum;
    }
}
