// file: src:opencv modules/calib3d/src/opencl/stereobm.cl
// flags: -DDEFINE_KERNEL_STEREOBM -DMIN_DISP=0 -DNUM_DISP=64 -DBLOCK_SIZE_X=11 -DBLOCK_SIZE_Y=10 -DWSZ=21
// kernel: stereoBM
