// file: src:gegl opencl/colors-8bit-lut.cl
// launch: rgba_gamma_u8_to_ragabaf global=8388608 local=none : uchar[33554432] float[33554432]=0
