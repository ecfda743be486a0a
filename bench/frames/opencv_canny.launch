// file: src:opencv modules/imgproc/src/opencl/canny.cl
// flags: -DSTAGE2 -DPIX_PER_WI=8 -DLOCAL_X=32 -DLOCAL_Y=8
// kernel: stage2_hysteresis
