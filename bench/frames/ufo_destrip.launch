// file: deb:ufo-filters-data usr/share/ufo/destrip-sinogram.cl
// kernel: smooth_proj
