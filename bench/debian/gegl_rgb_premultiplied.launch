// file: src:gegl opencl/colors-8bit-lut.cl
// launch: rgb_gamma_u8_to_ragabaf global=8388608 local=none : uchar[25165824] float[33554432]=0
