// file: src:gegl opencl/colors-8bit-lut.cl
// launch: rgb_gamma_u8_to_yaf global=8388608 local=none : uchar[25165824] float[16777216]=0
