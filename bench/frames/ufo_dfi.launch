// file: deb:ufo-filters-data usr/share/ufo/dfi.cl
// kernel: dfi_sinc_kernel
