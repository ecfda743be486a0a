// file: src:gegl opencl/colors-8bit-lut.cl
// launch: rgba_gamma_u8_to_yaf global=8388608 local=none : uchar[33554432] float[16777216]=0
