// file: workloads/histogram/original.cl
// launch: mode global=3072 local=1 : uint[196608] int[24576]=0 int=64
// launch: mode global=3072 local=48 : uint[196608] int[24576]=0 int=64
// launch: mode global=3072 local=256 : uint[196608] int[24576]=0 int=64
// launch: mode global=3072 local=1024 : uint[196608] int[24576]=0 int=64
