# pyFAI removes the #include lines, joins the files and adds its sizes as -D options.
programs:
  - files: "*.cl"
    drop-includes: true
    options: >-
      -DNBINS=1000 -DNIMAGE=4194304 -DWORKGROUP_SIZE=128 -DNLUT=512 -DON_CPU=0
      -DBINS=1000 -DPOS_SIZE=33554432 -DSIZE=4194304 -DEPS=1e-7f

  # The double-word arithmetic comes from the silx package, which the corpus does not have.
  - files: [ocl_azim_CSR.cl, ocl_azim_LUT.cl, ocl_histo.cl, peak_finder.cl, peakfinder8.cl, separate.cl, sigma_clip.cl]
    prefix:
      - text: |
          float2 dw_plus_fp(float2 x, float y);
          float2 dw_plus_dw(float2 x, float2 y);
          float2 dw_times_fp(float2 x, float y);
          float2 dw_times_dw(float2 x, float2 y);
          float2 dw_div_fp(float2 x, float y);
          float2 dw_div_dw(float2 x, float2 y);
          float2 fp_plus_fp(float x, float y);
          float2 fp_times_fp(float x, float y);
  - files: [ocl_azim_CSR.cl, ocl_azim_LUT.cl, ocl_histo.cl, peak_finder.cl, peakfinder8.cl]
    prefix: preprocess.cl
  - files: [peak_finder.cl, peakfinder8.cl]
    prefix: ocl_azim_CSR.cl
