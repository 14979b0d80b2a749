// Integer and floating-point code that says the same thing more than once, beside code that only seems to.

#include <stdint.h>
#include <stdio.h>

#define KEEP __attribute__((noinline))

static uint64_t state = 0x9e3779b97f4a7c15u;

KEEP static uint32_t next(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 33);
}

KEEP uint32_t chains(uint32_t a, uint32_t b, uint32_t c) {
  uint32_t sum = (a * b + c) ^ (a >> 3);
  if (c & 1)
    sum += ((b * a + c) ^ (a >> 3)) * 7;
  else
    sum -= (c + b * a) | (a >> 3);
  for (uint32_t i = 0; i < (c & 7); i++)
    sum = sum * 3 + (a * b + c) + i * (a - b) + i * (b - a) / 3;
  return sum + (a - b) * 5 + (b - a);
}

// The flags of one comparison serve several branches and moves.
KEEP int64_t order(int64_t a, int64_t b, int64_t c) {
  if (a < b)
    return a < b && c > 0 ? c + 1 : c - 1;
  if (a == b)
    return c * 3;
  int64_t low = a < c ? a : c, high = a < c ? c : a;
  return a > b ? high - 2 * low : 0;
}

// Each addition with carry reads other flags than the last.
KEEP uint64_t carries(uint64_t a, uint64_t b, uint64_t c) {
  unsigned __int128 x = (unsigned __int128)a << 64 | b, y = (unsigned __int128)c << 64 | a;
  unsigned __int128 z = (unsigned __int128)c << 64 | c;
  return (uint64_t)((x + y) >> 64) * 3 + (uint64_t)((x + z) >> 64) + (uint64_t)(x * y >> 64) + a / (b | 1) +
         a % (b | 1) + (a << (c & 63)) + (a << (b & 63));
}

// `from` and `to` may be the same.
KEEP uint32_t memory(const uint32_t *from, uint32_t *to, uint32_t at) {
  uint32_t before = from[at * 3 % 5];
  to[at * 3 % 5] = before + next();
  return before * 11 + from[at * 3 % 5];
}

KEEP double reals(double x, double y, int turns) {
  double sum = x * y + 1.5;
  for (int i = 0; i < turns; i++)
    sum = sum / 1.5 + (y * x + 1.5) + (x < y ? x : y) - (y < x ? y : x) / (x / y + y / x);
  return x < y ? sum + x * y : sum - 1.5;
}

KEEP uint32_t tangle(uint32_t a, uint32_t b) {
  uint32_t sum = a * 13 + b, turns = 0;
  if (a & 4)
    goto second;
first:
  sum += a * 13 + b;
  a += sum & 3;
second:
  sum ^= (a * 13 + b) >> 1;
  switch ((a * 13 + b) % 5) {
  case 0: sum += a * 13; break;
  case 1: sum -= b + a * 13; break;
  case 2: sum ^= (uint8_t)a + (uint16_t)b; break;
  case 3: sum += (uint8_t)a * 9u; break;
  default: sum = ~sum;
  }
  if (++turns < 6)
    goto first;
  return sum + (uint8_t)a;
}

// Each removal moves the calls after it, which the header of the MIR names by position.
KEEP uint32_t calls(uint32_t a, uint32_t b) {
  uint32_t first = chains(a * b + 1, b * a + 1, a ^ b);
  if (first & 1)
    return first;
  return chains(first, b ^ a, a * b) + chains(a ^ b, first, b * a);
}

int main(void) {
  uint32_t cells[5] = {1, 2, 3, 4, 5}, others[5] = {0};
  for (int round = 0; round < 200; round++) {
    uint32_t a = next(), b = next(), c = next();
    uint32_t loaded = memory(cells, round & 1 ? cells : others, a);
    printf("%u ", calls(next(), 7));
    printf("%u %lld %llu %u %a %u\n", chains(a, b, c), (long long)order(a % 4, b % 4, (int64_t)(c % 7) - 3),
           (unsigned long long)carries(state, state * a, ~state * b), loaded, reals(a % 97 + 1, b % 89 + 1, c % 5),
           tangle(a, b));
  }
  return 0;
}
