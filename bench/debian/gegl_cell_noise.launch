// file: src:gegl opencl/noise-cell.cl
// launch: kernel_noise global=1024,1024 local=none : float[1048576]=0 int=0 int=0 uint=2 float=0.02 float=2 uint=2 uint=7 int=0
