// file: deb:ufo-filters-data usr/share/ufo/median.cl
// variant unspill: -- -DMEDIAN_BOX_SIZE=5
// flags: -DMEDIAN_BOX_SIZE=1
// flags: -DMEDIAN_BOX_SIZE=3
// flags: -DMEDIAN_BOX_SIZE=5
// flags: -DMEDIAN_BOX_SIZE=7
// flags: -DMEDIAN_BOX_SIZE=9
// flags: -DMEDIAN_BOX_SIZE=11
// flags: -DMEDIAN_BOX_SIZE=13
// launch: filter_inner global=64,16 local=none : float[2128] float[2128]=0
