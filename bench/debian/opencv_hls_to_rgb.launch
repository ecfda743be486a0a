// file: src:opencv modules/imgproc/src/opencl/color_hsv.cl
// flags: -Ddepth=0 -Dscn=3 -Ddcn=3 -Dbidx=0 -DPIX_PER_WI_Y=1 -Dhrange=180 -Dhscale=0.033333f
// launch: HLS2RGB global=4096,2048 local=none : uchar[25165828] int=12288 int=0 uchar[25165824]=0 int=12288 int=0 int=2048 int=4096
