// hazard: The array's elements have a private type.
// expect: same-results
#include "case.h"

class Stack { struct Entry { unsigned key, depth; }; Entry items[4]; int size = 0;
public:
    __device__ void push(unsigned k) { items[size].key = k; items[size].depth = size; size++; }
    __device__ unsigned at(int i) const { return items[i].key + items[i].depth; } };
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    Stack s;
    for (int i = 0; i < 4; i++) s.push(in[gid + i]);
    h = s.at(in[gid] % 4);
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
