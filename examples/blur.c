// Why does this loop spill? No XMM register outlives the call.

float tone(float level);

static float clamp(float v, float low, float high) {
  return v < low ? low : v > high ? high : v;
}

void blur(float *out, const float *in, int n, float gain, float weight) {
  float level = 0;
  for (int i = 0; i < n; i++) {
    level = level * weight + in[i];
    out[i] = clamp(tone(level) * gain, 0, 1);
  }
}
