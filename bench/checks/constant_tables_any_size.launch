// file: workloads/constant_tables/original.cl
// launch: mix_rounds global=3072 local=1 : ulong[24576] ulong[24576]=0
// launch: mix_rounds global=3072 local=48 : ulong[24576] ulong[24576]=0
// launch: mix_rounds global=3072 local=256 : ulong[24576] ulong[24576]=0
// launch: mix_rounds global=3072 local=1024 : ulong[24576] ulong[24576]=0
