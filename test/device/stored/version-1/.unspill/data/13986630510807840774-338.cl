#define FROM_HOST 5
#include "factor.clh"

kernel void k(global int *in, global int *out, int n) {
  int w[40];
  int sum = 0;
  for (int round = 0; round < 200 * n; round++) {
#pragma unroll 1
    for (int i = 0; i < 40; i++)
      w[i] = in[i] ^ round;
    sum = (sum >> 1) + w[3] + w[39];
  }
  out[get_global_id(0)] = sum * FACTOR;
}
