// file: deb:darktable usr/share/darktable/kernels/liquify.cl
// kernel: warp_kernel
