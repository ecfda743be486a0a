// file: deb:ufo-filters-data usr/share/ufo/destrip-sinogram.cl
// launch: smooth_proj global=2048 local=none : float[524288] float[524288]=0 uint=256 uint=5 float=3
