// Kernels that take vectors apart and put them together, for each of several element types.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define KERNEL __kernel __attribute__((reqd_work_group_size(64, 1, 1))) void
#define ID __builtin_amdgcn_workitem_id_x()
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < count; i++)

#define MATRICES(T, N)                                                                   \
  KERNEL gemm_##T##N(global T##N *a, global T##N *b, global T##N *c, int n) {            \
    T##N sums[N] = {0};                                                                  \
    for (int k = 0; k < n; k++) EACH(i, N) sums[i] += a[k * 64 + ID][i] * b[k * 64 + ID]; \
    EACH(i, N) c[ID * N + i] = sums[i];                                                  \
  }                                                                                      \
  KERNEL product_##T##N(global T##N *restrict a, global T##N *restrict c) {              \
    EACH(i, N) {                                                                         \
      T##N sum = 0;                                                                      \
      EACH(j, N) sum += a[ID * N + i][j] * a[ID * N + 512 + j];                          \
      c[ID * N + i] = sum;                                                               \
    }                                                                                    \
  }                                                                                      \
  KERNEL transpose_##T##N(global T##N *a) {                                              \
    T##N rows[N], column;                                                                \
    EACH(i, N) rows[i] = a[ID * N + i];                                                  \
    EACH(i, N) {                                                                         \
      EACH(j, N) column[j] = rows[j][i];                                                 \
      a[ID * N + i] = column;                                                            \
    }                                                                                    \
  }

#define KERNELS(T)                                                              \
  MATRICES(T, 4)                                                                \
  MATRICES(T, 8)                                                                \
  KERNEL stencil_##T(global T##4 *restrict a, global T##4 *restrict c, int n) { \
    T##4 above = a[ID], here = a[ID + 64];                                      \
    for (int i = 2; i < n; i++) {                                               \
      T##4 below = a[ID + 64 * i];                                              \
      c[ID + 64 * i] = here + here.yzwx + here.wxyz + above * below;            \
      above = here, here = below;                                               \
    }                                                                           \
  }                                                                             \
  KERNEL filter_##T(global T *a, global T *weights, global T##4 *c) {           \
    T x[20];                                                                    \
    T##4 sum = 0;                                                               \
    EACH(i, 20) x[i] = a[ID * 4 + i];                                           \
    EACH(i, 16) sum += weights[i] * (T##4)(x[i], x[i + 1], x[i + 2], x[i + 3]); \
    c[ID] = sum;                                                                \
  }                                                                             \
  KERNEL scan_##T(global T##16 *a) {                                            \
    T##16 x = a[ID];                                                            \
    EACH(i, 15) x[i + 1] += x[i];                                               \
    a[ID] = x;                                                                  \
  }                                                                             \
  KERNEL forces_##T(global T##4 *bodies, global T##4 *out, int n) {             \
    T##4 sum = 0;                                                               \
    for (int i = 0; i < n; i++) {                                               \
      T##4 d = bodies[i] - bodies[ID];                                          \
      T square = d.x * d.x + d.y * d.y + d.z * d.z;                             \
      if (square > 1) sum.xyz += d.xyz * d.w / square;                          \
      else sum.w += 1;                                                          \
    }                                                                           \
    out[ID] = sum;                                                              \
  }

KERNELS(half)
KERNELS(float)
KERNELS(double)
KERNELS(int)
