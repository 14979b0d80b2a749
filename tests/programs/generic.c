// Repeats in code that is plain enough for x86's GlobalISel to select.

#include <stdint.h>
#include <stdio.h>

#define KEEP __attribute__((noinline))

KEEP int32_t chains(int32_t a, int32_t b, int32_t c) {
  // The signed sum promises not to overflow, and the unsigned one does not.
  int32_t sum = (a + b) * c + (int32_t)((uint32_t)b + (uint32_t)a) * c;
  for (int32_t i = 0; i < (c & 7); i++)
    sum += (a - b) * i + (b - a) / 3 + (a + b) * c % 7;
  return sum > (a + b) * c ? sum - 7 : (a - b) + 7;
}

KEEP uint64_t widths(uint64_t a, uint32_t *cells, uint32_t at) {
  uint64_t sum = (uint8_t)a + (uint64_t)(uint16_t)a + (uint64_t)(int8_t)a + cells[at % 4];
  cells[at % 4] += (uint8_t)a;
  if (a & 1)
    sum ^= (uint64_t)(int8_t)a << 3;
  return sum + cells[at % 4] + (uint16_t)a;
}

int main(void) {
  uint32_t cells[4] = {1, 2, 3, 4};
  uint64_t state = 88172645463325252u;
  for (int round = 0; round < 200; round++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    int32_t chained = chains(state >> 20 & 255, state >> 30 & 255, state >> 40 & 255);
    printf("%d %llu\n", chained, (unsigned long long)widths(state >> 7, cells, state >> 50));
  }
  return 0;
}
