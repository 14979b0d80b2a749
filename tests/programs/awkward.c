// What needs more than instructions in a .mir file: tables, taken addresses, odd frames, assembly, constants.

#include <stdarg.h>

extern int use(void *, ...);
static const char *names[] = {"a", "bb", "ccc"};

int dispatch(int op, int a, int b) {
  switch (op) {
  case 0: return a + b;
  case 1: return use(&a);
  case 2: return a * b;
  case 3: return a / b;
  case 4: return use(0, b);
  case 7: return *names[a];
  default: __builtin_trap();
  }
}

long sum(int count, ...) {
  va_list all;
  va_start(all, count);
  long total = 0;
  while (count--) total += va_arg(all, long);
  va_end(all);
  return total;
}

long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
  return use(0, j, i, h, g, f, e, d, c, b, a) + a + j;
}

double polynomial(double x, float y) { return (1.5 * x + 0.1) * x - y * 0.3f; }

int tail(int x) { return use(0, x); }

#ifndef __AMDGPU__
extern _Thread_local int counter;

int threaded(const unsigned char *code) {
  static void *labels[] = {&&up, &&down, &&stop};
  goto *labels[*code++];
up:
  counter++;
  goto *labels[*code++];
down:
  counter--;
  goto *labels[*code++];
stop:
  return counter;
}

int dynamic(int n) {
  char sized[n];
  _Alignas(64) int aligned[40];
  return use(sized, aligned);
}

int fenced(int x, int *p) {
  int y;
  __asm__ volatile("" : "=r"(y), "+m"(*p) : "0"(x), "i"(3) : "memory");
  return y + __atomic_fetch_add(p, 1, __ATOMIC_SEQ_CST);
}
#endif
