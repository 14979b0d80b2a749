// Each thread follows its own Collatz sequence, so threads leave the loop at different times.
kernel void collatz(global const uint *in, global uint *steps) {
  uint id = __builtin_amdgcn_workitem_id_x();
  uint n = in[id], count = 0;
  while (n > 1) {
    n = n & 1 ? 3 * n + 1 : n >> 1;
    count++;
  }
  steps[id] = count;
}
