// file: deb:ufo-filters-data usr/share/ufo/metaballs.cl
// launch: draw_metaballs global=1024,1024 local=none : float[1048576]=0 float[1280]<4 uint=256
