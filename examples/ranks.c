void sort(int *items, unsigned long count);
int find(const int *items, int key, unsigned count);

void ranks(const int *from, unsigned count, int *sorted, int *rank) {
  __builtin_memcpy(sorted, from, count * sizeof *sorted);
  sort(sorted, count);
  for (unsigned i = 0; i < count; i++)
    rank[find(sorted, from[i], count)] = i;
}
