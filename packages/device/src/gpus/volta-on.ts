// Machines as GPGPU-Sim 4.2 models them. Each value is an option of its tested configuration, under that name, and is
// read as in a user's gpgpusim.config. The limits on occupancy are the chips' own, from cuda_occupancy.h.
import { machineOf } from "../gpgpusim/machine.js";
import { Options } from "../gpgpusim/options.js";
import { H100_BOARD } from "./boards.js";
import type { GpuChanges, GpuPreset } from "./preset.js";

const KB = 1024;

const QV100 = {
  ptx_force_max_capability: 70,
  n_clusters: 80,
  n_cores_per_cluster: 1,
  clock_domains: "1132:1132:1132:850",
  kernel_launch_latency: 5000,
  perfect_inst_const_cache: 1,
  shader_core_pipeline: "2048:32",
  shader_registers: 65536,
  scheduler: "lrr",
  num_sched_per_core: 4,
  num_sp_units: 4,
  num_int_units: 4,
  num_dp_units: 4,
  num_sfu_units: 4,
  num_tensor_core_units: 4,
  ptx_opcode_latency_int: "4,13,4,5,145,21",
  ptx_opcode_initiation_int: "2,2,2,2,8,4",
  ptx_opcode_latency_fp: "4,13,4,5,39",
  ptx_opcode_initiation_fp: "2,2,2,2,4",
  ptx_opcode_latency_dp: "8,19,8,8,330",
  ptx_opcode_initiation_dp: "4,4,4,4,130",
  ptx_opcode_latency_sfu: 100,
  shmem_size: 96 * KB,
  smem_latency: 20,
  adaptive_cache_config: 1,
  unified_l1d_size: 128,
  shmem_option: "0,8,16,32,64,96",
  "cache:dl1": "S:4:128:64,L:T:m:L:L,A:512:8,16:0,32",
  l1_latency: 20,
  icnt_flit_size: 40,
  "cache:dl2": "S:32:128:24,L:B:m:L:P,A:192:4,32:0,32",
  "cache:dl2_texture_only": 0,
  l2_rop_latency: 160,
  n_mem: 32,
  n_sub_partition_per_mchannel: 2,
  memory_partition_indexing: 2,
  mem_addr_mapping: "dramid@8;RBBBCCCB.CCCSSSSS",
  dram_latency: 100,
  frfcfs_dram_sched_queue_size: 64,
  dram_buswidth: 16,
  dram_burst_length: 2,
  dram_timing_opt: "nbk=16:CCD=1:RRD=3:RCD=12:RAS=28:RP=12:RC=40:CL=12:WL=2:CDLR=3:WR=10",
};

const RTX3070 = {
  ...QV100,
  ptx_force_max_capability: 86,
  n_clusters: 46,
  clock_domains: "1132:1132:1132:3500.5",
  shader_core_pipeline: "1536:32",
  // The chip's limit, where the configuration has 32.
  shader_cta: 16,
  ptx_opcode_latency_int: "4,4,4,4,21",
  ptx_opcode_initiation_int: "2,2,2,2,2",
  ptx_opcode_latency_fp: "4,4,4,4,39",
  ptx_opcode_initiation_fp: "1,1,1,1,2",
  ptx_opcode_latency_dp: "64,64,64,64,330",
  ptx_opcode_initiation_dp: "64,64,64,64,130",
  ptx_opcode_latency_sfu: 21,
  shmem_size: 100 * KB,
  smem_latency: 29,
  shmem_option: "0,8,16,32,64,100",
  "cache:dl1": "S:4:128:256,L:T:m:L:L,A:384:48,16:0,32",
  l1_latency: 39,
  "cache:dl2": "S:64:128:16,L:B:m:L:P,A:192:4,32:0,32",
  l2_rop_latency: 187,
  n_mem: 16,
  mem_addr_mapping: "dramid@8;RBBBCCCC.BCCSSSSS",
  dram_latency: 254,
  dram_buswidth: 2,
  dram_burst_length: 16,
  dram_data_command_freq_ratio: 4,
  dram_timing_opt: "nbk=16:CCD=4:RRD=12:RCD=24:RAS=55:RP=24:RC=78:CL=24:WL=8:CDLR=10:WR=24",
};

/** @param busRate In GB/s from pinned memory: three quarters of its PCIe link's peak is assumed. */
function valuesOf(given: object, busRate: number, sm: GpuChanges["sm"]): GpuChanges {
  const text = Object.entries(given).map(([name, value]) => `-${name} ${value}\n`);
  const machine = machineOf(new Options(text.join(""), "preset"));
  return {
    ...H100_BOARD,
    bus: { ...H100_BOARD.bus, pinned: { upload: busRate, download: busRate } },
    ...machine,
    sm: { ...machine.sm, independentThreads: true, registerUnit: 8, registerPartitions: 4, ...sm },
  };
}

export const v100: GpuPreset = {
  description: "Volta V100, as GPGPU-Sim models the Quadro",
  validated: true,
  extends: "gtx480",
  get values() {
    return valuesOf(QV100, 12, { sharedUnit: 256 });
  },
};

export const rtx3070: GpuPreset = {
  description: "Ampere RTX 3070, as GPGPU-Sim models it",
  validated: false,
  extends: "gtx480",
  get values() {
    return valuesOf(RTX3070, 24, { sharedUnit: 128, sharedReserved: KB });
  },
};
