// file: deb:ufo-filters-data usr/share/ufo/med-mad-reject-2d.cl
// flags: -DBOXSIZE=5
// launch: med_mad_rej_2D global=1024,512 local=none : float[524288] float[524288]=0 float=3
