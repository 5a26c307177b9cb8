// The dynamic loader shows this each library that a process asks for or loads (see rtld-audit(7)). NVIDIA's runtime and
// driver are swapped for our stand-ins. A runtime that is linked statically has its functions sent to the forwarder.
#include "run.h"
#include <ctype.h>
#include <sys/stat.h>

static void *forwarder;

struct symbols { const Elf64_Sym *first, *end; const char *names; word base; };

#define EACH_FUNCTION(symbol, table) \
  for (const Elf64_Sym *symbol = (table).first; symbol < (table).end; symbol++) \
    if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF)

static int is_of_family(const char *name, const char *family) { return starts(name, family) && isupper(name[strlen(family)]) && !strchr(name, '.'); }

static word address_of(struct symbols table, const char *name) {
  EACH_FUNCTION(symbol, table) if (!strcmp(table.names + symbol->st_name, name)) return table.base + symbol->st_value;
  return 0;
}

/** Functions start 16 bytes apart, so there is room for the jump. */
static void divert(word function, void *target) {
  struct __attribute__((packed)) { char load[2]; void *target; char jump[2]; } code = {"\x48\xb8", target, "\xff\xe0"};
  void *page = (void *)(function & -(word)PAGE);
  size_t length = function + sizeof code - (word)page;
  if (mprotect(page, length, PROT_READ | PROT_WRITE)) return;
  memcpy((void *)function, &code, sizeof code);
  mprotect(page, length, PROT_READ | PROT_EXEC);
}

static void forward(word function, const char *name, int major) {
  char full[128];
  snprintf(full, sizeof full, "%02d%s", major, name);
  divert(function, make_stub(full, &forwarder));
}

/** The program may have functions of its own with such names, but they do not lie among the runtime's. */
static void divert_static_runtime(struct symbols table) {
  word first = address_of(table, "__cudaRegisterFatBinary"), last = 0;
  if (!first) return;
  int major = address_of(table, "cudaGetDeviceProperties_v2") ? 12 : address_of(table, "cudaThreadExit") ? 11 : 13;
  EACH_FUNCTION(symbol, table) {
    const char *name = table.names + symbol->st_name;
    if ((starts(name, "libcudart_static_") || starts(name, "__cudart")) && table.base + symbol->st_value > last) last = table.base + symbol->st_value;
  }
  EACH_FUNCTION(symbol, table) {
    const char *name = table.names + symbol->st_name;
    word address = table.base + symbol->st_value;
    int is_of_device_link = starts(name, "__cudaRegisterLinkedBinary") || starts(name, "__cudaUnregisterBinaryUtil");
    int is_internal = is_of_family(name, "__cuda") && !is_of_device_link;
    if (is_internal || (is_of_family(name, "cuda") && address > first && address < last)) forward(address, name, major);
  }
}

static void divert_library(struct symbols table, const char *file) {
  static const char *const families[] = {CLOSED_LIBRARIES};
  for (size_t at = 0; at < sizeof families / sizeof *families; at++)
    if (starts(file, "lib") && starts(file + 3, families[at]))
      EACH_FUNCTION(symbol, table)
        if (starts(table.names + symbol->st_name, families[at])) forward(table.base + symbol->st_value, table.names + symbol->st_name, 0);
  // The simulator runs PTX, and the driver takes either.
  if (starts(file, "libnvrtc.so") && address_of(table, "nvrtcGetCUBIN")) {
    divert(address_of(table, "nvrtcGetCUBIN"), (void *)address_of(table, "nvrtcGetPTX"));
    divert(address_of(table, "nvrtcGetCUBINSize"), (void *)address_of(table, "nvrtcGetPTXSize"));
  }
  if (!strcmp(file, "forwarder.so")) forwarder = (void *)address_of(table, "warplab_forward");
}

unsigned la_version(unsigned version) {
  // The heap of a program at a fixed address would soon take them.
  if (fixed_end()) reserve_device_addresses(0);
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
  const char *file = basename(name);
  const char *own = starts(file, "libcuda.so") ? "libcuda.so.1" : starts(file, "libcudart.so.12") ? "libcudart.so.12"
                  : starts(file, "libcudart.so.13") || !strcmp(file, "libcudart.so") ? "libcudart.so.13" : NULL;
  return (char *)(own && flag == LA_SER_ORIG ? in_folder(own) : name);
}

unsigned la_objopen(struct link_map *loaded, Lmid_t space, uintptr_t *cookie) {
  int file = open(*loaded->l_name ? loaded->l_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
  struct stat status;
  char *elf = fstat(file, &status) ? MAP_FAILED : mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (elf == MAP_FAILED) return 0;
  const Elf64_Ehdr *header = (Elf64_Ehdr *)elf;
  const Elf64_Shdr *sections = (Elf64_Shdr *)(elf + header->e_shoff);
  int is_ours = starts(loaded->l_name, in_folder("lib"));
  for (int at = 0; !is_ours && header->e_shoff + header->e_shnum * sizeof *sections <= (word)status.st_size && at < header->e_shnum; at++) {
    Elf64_Shdr section = sections[at];
    if (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM) continue;
    const char *start = elf + section.sh_offset;
    struct symbols table = {(Elf64_Sym *)start, (Elf64_Sym *)(start + section.sh_size), elf + sections[section.sh_link].sh_offset, loaded->l_addr};
    if (section.sh_type == SHT_SYMTAB) divert_static_runtime(table);
    else divert_library(table, basename(loaded->l_name));
  }
  munmap(elf, status.st_size);
  return 0;
}
