// file: deb:ufo-filters-data usr/share/ufo/rm-outliers.cl
// flags: -DBOX_SIZE=3
// launch: filter global=2048,1024 local=none : float[2097152] float[2097152]=0 float=0.5 int=1
