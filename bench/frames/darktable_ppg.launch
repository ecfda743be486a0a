// file: deb:darktable usr/share/darktable/kernels/demosaic_ppg.cl
// kernel: border_interpolate
