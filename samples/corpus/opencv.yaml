# OpenCV's imgproc passes types, sizes and even function names as macros. These are the options
# for 8-bit images of one channel (three for the colour conversions). Entries that match a file add
# up, and a file with several builds gets edits that are valid in all of them.
programs:
  - files: "*.cl"
    options: -Dcn=1 -DCN=1 -Ddepth=0 -DrowsPerWI=4 -DBORDER_REPLICATE
  - files: accumulate.cl
    options: -DACCUMULATE -DsrcT1=uchar -DdstT1=float -DconvertToDT=convert_float
  - files: bilateral.cl
    options: >-
      -Dradius=2 -Dmaxk=13 -Dint_t=int -Duint_t=uint -Dconvert_int_t=convert_int -Duchar_t=uchar
      -Dfloat_t=float -Dconvert_float_t=convert_float -Dconvert_uchar_t=convert_uchar_sat_rte
      -Dgauss_color_coeff=-0.5f
  - files: blend_linear.cl
    options: -DT=uchar -DconvertToT=convert_uchar_sat_rte
  - files: [boxFilter.cl, filter2D.cl, filter2DSmall.cl, filterSmall.cl]
    options: >-
      -DANCHOR_X=2 -DANCHOR_Y=2 -DKERNEL_SIZE_X=5 -DKERNEL_SIZE_Y=5 -DWT=float -DWT1=float
      -DconvertToWT=convert_float
  - files: boxFilter.cl
    options: >-
      -DLOCAL_SIZE_X=256 -DBLOCK_SIZE_Y=8 -DST=uchar -DDT=uchar -DST1=uchar -DDT1=uchar
      -DconvertToDT=convert_uchar_sat_rte -DNORMALIZE
  - files: [filter2D.cl, filter2DSmall.cl, filterSmall.cl, filterSep_singlePass.cl, laplacian5.cl]
    options: >-
      -DsrcT=uchar -DsrcT1=uchar -DdstT=uchar -DdstT1=uchar -DconvertToDstT=convert_uchar_sat_rte
  - files: [filter2D.cl, filter2DSmall.cl]
    options: -DLOCAL_SIZE=256 -DKERNEL_SIZE_Y2_ALIGNED=8 -DCOEFF=DIG(1.0f)DIG(2.0f)DIG(1.0f)
  - files: [filter2DSmall.cl, filterSmall.cl]
    options: >-
      -DPX_LOAD_VEC_SIZE=4 -DPX_LOAD_NUM_PX=4 -DPX_PER_WI_X=4 -DPX_PER_WI_Y=2 -DPRIV_DATA_WIDTH=8
      -DPX_LOAD_X_ITERATIONS=2 -DPX_LOAD_Y_ITERATIONS=6 -DPX_LOAD_FLOAT_VEC_CONV=convert_float4
      -DOP_BOX_FILTER
  - files: calc_back_project.cl
    builds: [-Dhistdims=1 -Dscn=1, -Dhistdims=2 -Dscn1=1 -Dscn2=1]
  - files: canny.cl
    options: -DGRP_SIZEX=32 -DGRP_SIZEY=8 -DPIX_PER_WI=8
    builds:
      - -DWITH_SOBEL -DTYPE=uchar -Dconvert_floatN=convert_float -DfloatN=float
      - -DWITHOUT_SOBEL
      - -DSTAGE2 -DLOCAL_X=32 -DLOCAL_Y=8
      - -DGET_EDGES
  - files: "color_*.cl"
    options: >-
      -Dscn=3 -Ddcn=3 -Dbidx=0 -DPIX_PER_WI_Y=1 -Dhrange=180 -Dhscale=0.5f -Dgreenbits=6 -Duidx=0
      -Dyidx=0 -DSTRIPE_SIZE=1
  - files: corner.cl
    options: -DanX=1 -DanY=1 -DksX=3 -DksY=3 -DCORNER_HARRIS
  - files: covardata.cl
    options: -DBLK_X=16 -DBLK_Y=16 -DSRCTYPE=uchar
  - files: [filterSepCol.cl, filterSepRow.cl]
    options: >-
      -DRADIUSX=1 -DRADIUSY=1 -DLSIZE0=16 -DLSIZE1=10 -DSHIFT_BITS=0
      -DCOEFF=DIG(1.0f)DIG(2.0f)DIG(1.0f)
  - files: filterSepRow.cl
    options: -DsrcT=uchar -DsrcT1=uchar -DdstT=float -DdstT1=float -DconvertToDstT=convert_float
  - files: filterSepCol.cl
    options: >-
      -DsrcT=float -DsrcT1=float -DdstT=uchar -DdstT1=uchar -DfloatT=float
      -DconvertToFloatT=noconvert -DconvertToDstT=convert_uchar_sat_rte
  - files: [filterSep_singlePass.cl, laplacian5.cl]
    options: >-
      -DBLK_X=16 -DBLK_Y=8 -DRADIUS=1 -DRADIUSX=1 -DRADIUSY=1 -DWT=float -DWT1=float -DSHIFT_BITS=0
      -DconvertToWT=convert_float -DconvertToDT=convert_uchar_sat_rte
  - files: [filterSep_singlePass.cl, laplacian5.cl, sepFilter3x3.cl, gaussianBlur3x3.cl]
    options: >-
      -DKERNEL_MATRIX_X=DIG(1.0f)DIG(2.0f)DIG(1.0f) -DKERNEL_MATRIX_Y=DIG(1.0f)DIG(2.0f)DIG(1.0f)
  - files: gaussianBlur5x5.cl
    options: >-
      -DKERNEL_MATRIX_X=DIG(1.0f)DIG(4.0f)DIG(6.0f)DIG(4.0f)DIG(1.0f)
      -DKERNEL_MATRIX_Y=KERNEL_MATRIX_X
  - files: laplacian3.cl
    options: -DKERNEL_MATRIX=DIG(0)DIG(1)DIG(0)DIG(1)DIG(-4)DIG(1)DIG(0)DIG(1)DIG(0)
  - files: gftt.cl
    builds: [-DOP_MAX_EIGEN_VAL -DWGS=256 -Dgroupnum=16 -DWGS2_ALIGNED=128, -DOP_FIND_CORNERS]
  - files: histogram.cl
    options: -DBINS=256 -DHISTS_COUNT=16 -DWGS=256 -Dkercn=1 -DT=uchar
  - files: hough_lines.cl
    builds:
      - -DMAKE_POINTS_LIST -DGROUP_SIZE=256 -DLOCAL_SIZE=1024
      - -DFILL_ACCUM_GLOBAL
      - -DFILL_ACCUM_LOCAL -DLOCAL_SIZE=256 -DBUFFER_SIZE=1024
      - -DGET_LINES
      - -DGET_LINES_PROBABOLISTIC
  - files: integral_sum.cl
    options: -DsumT=int -DLOCAL_SUM_SIZE=16
    builds: ["", -DSUM_SQUARE -DsumSQT=float]
  - files: [linearPolar.cl, logPolar.cl]
    builds: [-DInverseMap, -DForwardMap -DMEM_SIZE=64]
  - files: match_template.cl
    options: -DT=uchar -DT1=uchar -DWT=float -DWT1=float -DconvertToWT=convert_float
    builds:
      - -DCALC_SUM -DWGS=256 -DWGS2_ALIGNED=128
      - -DCCORR -DconvertToWT1=convert_float -DPIX_PER_WI_X=1
      - -DSQDIFF
      - -DCCOEFF_NORMED
  - files: [medianFilter.cl, threshold.cl, morph.cl, pyr_down.cl, pyr_up.cl, remap.cl, resize.cl, "warp_[ap]*.cl"]
    options: -DT=uchar -DT1=uchar -DST=uchar -DconvertToT=convert_uchar_sat_rte
  - files: moments.cl
    options: -DTILE_SIZE=32
  - files: morph.cl
    options: >-
      -DRADIUSX=1 -DRADIUSY=1 -DLSIZE0=16 -DLSIZE1=16 -DOP_ERODE -DDEPTH_0
      -DPROCESS_ELEMS=PROCESS(0,1)PROCESS(1,1)PROCESS(2,1)
  - files: morph3x3.cl
    options: -DOP_ERODE -DDEPTH_0 -DPROCESS_ELEM_=PROCESS(0,1)PROCESS(1,1)PROCESS(2,1)
  - files: [pyr_down.cl, pyr_up.cl]
    options: -DFT=float -DconvertToFT=convert_float -Dkercn=4 -Dfdepth=5
  - files: pyr_down.cl
    options: -DLOCAL_SIZE=256
  - files: pyr_up.cl
    options: -DLOCAL_SIZE=16
  - files: [remap.cl, resize.cl, warp_affine.cl, warp_perspective.cl]
    options: >-
      -DWT=int -DWT2=float2 -DCT=float -DconvertToWT=convert_int -DconvertToWT2=convert_float2
      -DconvertToDT=convert_uchar_sat_rte -DINTER_RESIZE_COEF_BITS=11
    builds: [-DINTER_NEAREST, -DINTER_LINEAR]
  - files: [warp_affine.cl, warp_perspective.cl]
    builds: -DINTER_CUBIC
  - files: warp_transform.cl
    options: -DST=float
  - files: threshold.cl
    options: -DTHRESH_BINARY -DSTRIDE_SIZE=1
