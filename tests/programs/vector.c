// Vector code that moves between the integer and floating-point units through logic, blends and shuffles.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define KEEP __attribute__((noinline))
#define VECTOR(element, bytes) element __attribute__((vector_size(bytes)))
#define SHUFFLE __builtin_shufflevector

typedef VECTOR(float, 16) f32x4;
typedef VECTOR(uint32_t, 16) u32x4;
typedef VECTOR(double, 16) f64x2;
typedef VECTOR(uint64_t, 16) u64x2;
typedef VECTOR(float, 32) f32x8;
typedef VECTOR(uint32_t, 32) u32x8;

static uint32_t state = 2463534242u;

KEEP static uint32_t next(void) {
  state = state * 1664525u + 1013904223u;
  return state >> 12;
}

// The mask comes from the integer unit, but the loop's chain is floating-point.
KEEP f32x4 masked_product(f32x4 x, u32x4 bits, int turns) {
  u32x4 mask = (bits + bits) | 0x7ffff000u;
  for (int i = 0; i < turns; i++)
    x = (f32x4)((u32x4)(x * 1.25f) & mask) + x * 1.25f;
  return x;
}

KEEP u32x4 mixed_sum(f32x4 x, u32x4 sum, int turns) {
  u32x4 key = (u32x4)(x * x);
  for (int i = 0; i < turns; i++)
    sum = ((sum + sum) ^ key) + ((sum >> 3) & ~(u32x4)(x * x));
  return sum;
}

KEEP f32x4 blends(f32x4 x, u32x4 bits, int turns) {
  f32x4 other = (f32x4)((bits >> 4) + 0x3f800000u);
  for (int i = 0; i < turns; i++) {
    f32x4 blend = SHUFFLE(x * 0.75f, other, 0, 5, 2, 7);
    x = (f32x4)SHUFFLE((u32x4)(blend + x), (u32x4)blend, 2, 0, 3, 1) + SHUFFLE(other, x * 0.75f, 0, 4, 1, 5);
  }
  return x;
}

KEEP u64x2 halves(f64x2 x, u64x2 sum, int turns) {
  for (int i = 0; i < turns; i++) {
    u64x2 scaled = (u64x2)(x * 1.5);
    sum = SHUFFLE(sum + scaled, scaled, 0, 3) + SHUFFLE(scaled, sum + scaled, 1, 3) + (scaled | sum << 5);
    x = x * 1.5 - 1;
  }
  return sum;
}

KEEP void wide(f32x8 *values, const u32x8 *bits, int turns) {
  f32x8 x = *values;
  u32x8 mask = (*bits + *bits) | 0x7fffff00u;
  for (int i = 0; i < turns; i++)
    x = SHUFFLE((f32x8)((u32x8)(x + x) & mask), x + x, 0, 9, 2, 3, 12, 5, 14, 7) * 0.625f;
  *values = x;
}

KEEP static void show(const void *vector, size_t bytes) {
  uint32_t lanes[8];
  memcpy(lanes, vector, bytes);
  for (size_t i = 0; i < bytes / 4; i++)
    printf("%08x ", lanes[i]);
}

int main(void) {
  for (int round = 0; round < 100; round++) {
    f32x8 reals;
    u32x8 bits;
    for (int i = 0; i < 8; i++) {
      reals[i] = (float)(next() % 1000) / 64;
      bits[i] = next();
    }
    f32x4 x = SHUFFLE(reals, reals, 0, 1, 2, 3);
    u32x4 y = SHUFFLE(bits, bits, 4, 5, 6, 7);
    int turns = round % 9;
    f32x4 product = masked_product(x, y, turns), blended = blends(x, y, turns);
    u32x4 sum = mixed_sum(x, y, turns);
    u64x2 halved = halves((f64x2){x[0], x[1]}, (u64x2)y, turns);
    wide(&reals, &bits, turns);
    show(&product, sizeof product);
    show(&blended, sizeof blended);
    show(&sum, sizeof sum);
    show(&halved, sizeof halved);
    show(&reals, sizeof reals);
    printf("\n");
  }
  return 0;
}
