// What all the processes of one run share: a folder, which src/program/run-folder.ts makes.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

typedef uint64_t word;
enum { PAGE = 4096 };

static int starts(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

/** It is valid until the next call. */
static const char *in_folder(const char *name) {
  static __thread char path[sizeof ((struct sockaddr_un *)0)->sun_path];
  snprintf(path, sizeof path, "%s/%s", getenv("WARPLAB_RUN") ?: "", name);
  return path;
}

static struct sockaddr_un door(void) {
  struct sockaddr_un address = {AF_UNIX};
  strcpy(address.sun_path, in_folder("door"));
  return address;
}

/** Sends or receives a message that holds only a descriptor. Returns that, or -1. */
static int pass_descriptor(int socket, int sent, int flags) {
  union { struct cmsghdr header; char bytes[CMSG_SPACE(sizeof sent)]; } control = {{CMSG_LEN(sizeof sent), SOL_SOCKET, SCM_RIGHTS}};
  char byte = 0;
  struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1}, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  memcpy(CMSG_DATA(&control.header), &sent, sizeof sent);
  ssize_t moved;
  do moved = sent < 0 ? recvmsg(socket, &message, flags | MSG_CMSG_CLOEXEC) : sendmsg(socket, &message, MSG_NOSIGNAL);
  while (moved < 0 && errno == EINTR);
  memcpy(&sent, CMSG_DATA(&control.header), sizeof sent);
  return moved > 0 ? sent : -1;
}

/** How many runtime calls the process that has the channel has begun and ended. The doorkeeper reads them too. */
struct calls { _Atomic word begun, ended; };

static struct calls *shared_calls(void) {
  int file = open(in_folder("calls"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  (void)!ftruncate(file, sizeof(struct calls));
  struct calls *calls = mmap(NULL, sizeof *calls, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  return calls;
}

/** Where the program's own file ends, if that loads at a fixed address among those of device memory. Otherwise 0. */
static word fixed_end(void) {
  const Elf64_Phdr *headers = (const Elf64_Phdr *)getauxval(AT_PHDR);
  word end = 0;
  for (word at = 0; (word)headers < DEVICE_END && at < getauxval(AT_PHNUM); at++)
    if (headers[at].p_type == PT_LOAD) end = headers[at].p_vaddr + headers[at].p_memsz;
  return (end + PAGE - 1) & -(word)PAGE;
}

/** Keeps the program out of the addresses that stand for device memory. Returns where they start, or 0 if they are taken. */
static word reserve_device_addresses(int flags) {
  word start = fixed_end() > DEVICE_START ? fixed_end() : DEVICE_START;
  void *place = mmap((void *)start, DEVICE_END - start, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  return (word)place == start ? start : 0;
}

/**
 * Makes a function that calls the forwarder under a name. `*entry` need not hold the forwarder's address yet.
 * src/program/native.ts writes the same in assembly.
 */
static void *make_stub(const char *name, void **entry) {
  static unsigned char *next, *end;
  struct __attribute__((packed)) { char load_name[2]; const char *name; char load_entry[2]; void **entry; char jump[2]; } code = {
      "\x49\xbb", strdup(name), "\x48\xb8", entry, "\xff\x20"}; // movabs name, %r11; movabs entry, %rax; jmp *(%rax)
  if (next + sizeof code > end) {
    next = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    end = next + PAGE;
  }
  return memcpy((next += sizeof code) - sizeof code, &code, sizeof code);
}
