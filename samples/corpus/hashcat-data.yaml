# hashcat builds every mode with one family of options. The inc_* files are included by the modes,
# through macros, and are edited once.
programs:
  - files: ["*.cl", "*.h"]
    options: >-
      -I. -DKERNEL_STATIC -DINCLUDE_PATH=. '-DXM2S(x)=#x' '-DM2S(x)=XM2S(x)' -DLOCAL_MEM_TYPE=1
      -DVENDOR_ID=1 -DCUDA_ARCH=0 -DHAS_ADD=0 -DHAS_VPERM=0 -DVECT_SIZE=1 -DDEVICE_TYPE=4
      -DDGST_R0=0 -DDGST_R1=3 -DDGST_R2=2 -DDGST_R3=1 -DDGST_ELEM=4 -DKERN_TYPE=0
      -DFIXED_LOCAL_SIZE=32 -DATTACK_EXEC=11 -DATTACK_KERN=3 -DATTACK_MODE=3
