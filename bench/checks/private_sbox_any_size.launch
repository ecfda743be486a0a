// file: workloads/private_sbox/original.cl
// launch: substitute global=3072 local=1 : uint[24576] uint[24576]=0 int=8
// launch: substitute global=3072 local=48 : uint[24576] uint[24576]=0 int=8
// launch: substitute global=3072 local=256 : uint[24576] uint[24576]=0 int=8
// launch: substitute global=3072 local=1024 : uint[24576] uint[24576]=0 int=8
