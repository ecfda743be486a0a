// file: deb:darktable usr/share/darktable/kernels/demosaic_vng.cl
// kernel: vng_border_interpolate
// kernel: vng_interpolate
