// file: deb:ufo-filters-data usr/share/ufo/median.cl
// flags: -DMEDIAN_BOX_SIZE=5
// kernel: filter_inner
