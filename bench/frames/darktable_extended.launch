// file: deb:darktable usr/share/darktable/kernels/extended.cl
// kernel: colormapping_mapping
