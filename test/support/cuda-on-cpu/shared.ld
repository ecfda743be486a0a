/* Gathers the __shared__ variables, so that runtime.cc can tell their addresses from others. */
SECTIONS {
  .cuda_shared : { cpuSharedBegin = .; *(.bss.cuda_shared) cpuSharedEnd = .; }
} INSERT AFTER .bss;
