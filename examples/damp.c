typedef float Floats __attribute__((vector_size(16)));
typedef int Ints __attribute__((vector_size(16)));

// Runs a damped, rectified sum along each row of an image, and marks the rows whose sum passes a limit.
void damp(const Floats *image, Floats *sums, int *marks, long rows, long width, Floats decay, Ints mask) {
  long row = 0;
  do {
    Floats sum = sums[row];
    long column = 0;
    do
      sum = (Floats)((Ints)(sum * decay) & mask) + image[row * 40 + column];
    while (++column < width);
    sums[row] = sum;
    marks[row] = sum[0] > 1 ? marks[row] + 1 : 0;
  } while (++row < rows);
}
