// A host program for GPGPU-Sim. It takes the steps that gpgpu-sim.ts writes from standard input.
// It clocks the simulator itself: the CUDA API would add a thread that spins, and so double the CPU time.
#include <sys/resource.h>

#include <fstream>
#include <iostream>
#include <sstream>

#include "libcuda/gpgpu_context.h"
#include "src/stream_manager.h"

static gpgpu_context *context;
static gpgpu_sim *gpu;
static symbol_table *module;
static std::map<std::string, void *> buffers;

static std::string readFile(const std::string &path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

// buffer NAME FILE
static void upload(std::istream &step) {
  std::string name, file;
  step >> name >> file;
  const std::string bytes = readFile(file);
  buffers[name] = gpu->gpu_malloc(bytes.size());
  gpu->memcpy_to_gpu((size_t)buffers[name], bytes.data(), bytes.size());
}

// symbol NAME FILE
static void writeSymbol(std::istream &step) {
  std::string name, file;
  step >> name >> file;
  const std::string bytes = readFile(file);
  context->func_sim->gpgpu_ptx_sim_memcpy_symbol(name.c_str(), bytes.data(), bytes.size(), 0, 1, gpu);
}

union Argument {
  void *address;
  float f32;
  double f64;
  long long whole;
};

// launch KERNEL REGISTERS SHARED_BYTES GRID_X Y Z BLOCK_X Y Z, then TYPE BYTES VALUE for each argument
static void launch(std::istream &step) {
  std::string name, type, value;
  gpgpu_ptx_sim_info resources{};
  dim3 grid, block;
  step >> name >> resources.regs >> resources.smem;
  step >> grid.x >> grid.y >> grid.z >> block.x >> block.y >> block.z;

  std::list<Argument> values;
  gpgpu_ptx_sim_arg_list_t arguments;
  for (size_t bytes, offset = 0; step >> type >> bytes >> value; offset += bytes) {
    Argument &argument = values.emplace_back();
    if (type == "buffer") argument.address = buffers.at(value);
    else if (type == "f32") argument.f32 = std::stod(value);
    else if (type == "f64") argument.f64 = std::stod(value);
    else argument.whole = std::stoll(value);
    offset = (offset + bytes - 1) / bytes * bytes;
    arguments.push_front(gpgpu_ptx_sim_arg(&argument, bytes, offset));
  }

  function_info *entry = module->lookup(name.c_str())->get_pc();
  entry->set_kernel_info(resources);
  kernel_info_t *kernel = context->func_sim->gpgpu_opencl_ptx_sim_init_grid(entry, arguments, grid, block, gpu);
  if (!entry->is_pdom_set()) {
    entry->do_pdom();
    entry->set_pdom();
  }
  gpu->init();
  gpu->launch(kernel);
  while (gpu->active()) {
    gpu->cycle();
    gpu->deadlock_check();
  }
  gpu->finished_kernel();
  gpu->print_stats(kernel->get_streamID());
  gpu->update_stats();
}

int main() {
  context = GPGPU_Context();
  gpu = context->gpgpu_ptx_sim_init_perf();
  module = context->gpgpu_ptx_sim_load_ptx_from_filename("module.ptx");
  context->api->load_static_globals(module, STATIC_ALLOC_LIMIT, 0xFFFFFFFF, gpu);
  context->api->load_constants(module, STATIC_ALLOC_LIMIT, gpu);

  const std::map<std::string, void (*)(std::istream &)> actions{
      {"buffer", upload}, {"symbol", writeSymbol}, {"launch", launch}};
  for (std::string line, action; std::getline(std::cin, line);) {
    std::istringstream step(line);
    step >> action;
    actions.at(action)(step);
  }

  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  const auto seconds = [](timeval time) { return time.tv_sec + time.tv_usec / 1e6; };
  printf("cpu_seconds = %f\n", seconds(usage.ru_utime) + seconds(usage.ru_stime));
}
