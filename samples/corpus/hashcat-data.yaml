# hashcat builds every mode with one family of options. The inc_* files are included by the modes,
# through macros, and are edited once.

# Statements that no mode includes.
exclude: inc_comp_single.cl

programs:
  - files: ["*.cl", "*.h"]
    options: >-
      -I. -DKERNEL_STATIC -DINCLUDE_PATH=. '-DXM2S(x)=#x' '-DM2S(x)=XM2S(x)' -DLOCAL_MEM_TYPE=1
      -DVENDOR_ID=1 -DCUDA_ARCH=0 -DHAS_ADD=0 -DHAS_VPERM=0 -DVECT_SIZE=1 -DDEVICE_TYPE=4
      -DDGST_R0=0 -DDGST_R1=3 -DDGST_R2=2 -DDGST_R3=1 -DDGST_ELEM=4 -DKERN_TYPE=0
      -DFIXED_LOCAL_SIZE=32 -DATTACK_EXEC=11 -DATTACK_KERN=3 -DATTACK_MODE=3
  - files: [m08900-pure.cl, m15700-pure.cl, m22700-pure.cl, m27700-pure.cl, m28200-pure.cl]
    options: -DSCRYPT_N=16384 -DSCRYPT_R=8 -DSCRYPT_P=1 -DSCRYPT_TMTO=1 -DSCRYPT_TMP_ELEM=64
  - files: m18600-pure.cl
    options: -DFIXED_LOCAL_SIZE_COMP=8
