// Every call of CUDA's comes here, through a stub that names it. Its raw arguments go to the simulator, which then gives
// commands until it has a value to return. src/program/channel.ts is the other end, and native.ts defines ERRORS.
#include "run.h"
#include <dlfcn.h>
#include <pthread.h>
#include "ownership.h"

enum { ATTACH = -1, RESULT = -2, IDLE = -3, OWNER = -4, LEAVING = -5 }; // messages that are no runtime call
enum { RETURN, SEND, RECEIVE, SEND_POINTEE, CALL, MERGE };  // commands
enum { INITIALIZATION_ERROR = 3, MISSING_CONFIGURATION = 52, NOT_PERMITTED = 800 };
enum { MERGE_BYTES = 1 << 18 };
enum role { USES_GPU, PREPARES, CLEANS_UP };

struct message { word function, thread, arguments[15]; };
struct command { word kind, operands[7]; };

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static word threads;
static __thread word thread;
static __thread int is_in_host_function;
static struct calls *calls;

static void simulator_ended(int signal) {
  static const char text[] = "warplab: the simulator has ended, so the program stops.\n";
  (void)signal;
  (void)!write(STDERR_FILENO, text, sizeof text - 1);
  _exit(1);
}

static void transfer(word kind, void *data, size_t left) {
  while (left > 0) {
    ssize_t done = kind == SEND ? send(channel, data, left, MSG_NOSIGNAL) : recv(channel, data, left, MSG_WAITALL);
    if (done < 0 && errno == EINTR) continue;
    if (done < 0 && errno == EFAULT) raise(SIGSEGV); // as if the runtime had followed the bad pointer
    if (done <= 0) simulator_ended(0);
    data = (char *)data + done;
    left -= done;
  }
}

/** Stores only the bytes that have changed, since the program's other threads may be writing those between. */
static void merge(char *to, size_t length) {
  static char before[MERGE_BYTES], after[MERGE_BYTES], nowhere;
  transfer(RECEIVE, before, length);
  transfer(RECEIVE, after, length);
  for (size_t at = 0; at < length; at++) *(before[at] == after[at] ? &nowhere : to + at) = after[at];
}

static word converse(struct message *message) {
  if (!thread) thread = ++threads;
  message->thread = thread;
  transfer(SEND, message, sizeof *message);
  struct command command;
  word *o = command.operands;
  while (transfer(RECEIVE, &command, sizeof command), command.kind != RETURN) {
    if (command.kind == CALL) {
      word result = ((word (*)(word, word, word, word, word, word))o[0])(o[1], o[2], o[3], o[4], o[5], o[6]);
      transfer(SEND, &(struct message){RESULT, thread, {result}}, sizeof *message);
    } else if (command.kind == SEND_POINTEE) { // the address of a pointer, length
      transfer(SEND, *(void **)o[0], o[1]);
    } else if (command.kind == MERGE) { // address, length
      merge((char *)o[0], o[1]);
    } else { // address, width, rows, pitch
      for (word row = 0; row < o[2]; row++) transfer(command.kind, (void *)(o[0] + row * o[3]), o[1]);
    }
  }
  return o[0];
}

static word forward(struct message *message, enum role role);
#include "host-functions.h"
#include "local-calls.h"

// The stubs jump here with a name in %r11. This lays it and the argument registers out as a `struct call`.
struct call { const char *name; word registers[6], return_address, stack[8]; };
void warplab_forward(void);
__asm__(".text; .globl warplab_forward; .type warplab_forward, @function; warplab_forward: .cfi_startproc\n"
        "push %r9; push %r8; push %rcx; push %rdx; push %rsi; push %rdi; push %r11; .cfi_adjust_cfa_offset 56\n"
        "mov %rsp, %rdi; call take_call; add $56, %rsp; .cfi_adjust_cfa_offset -56; ret; .cfi_endproc");

static void *stub_named(const char *name) {
  static void *entry = warplab_forward;
  return make_stub(name, &entry);
}

static void attach(void) {
  borrow_channel();
  calls = shared_calls();
  calls->begun++;
  pthread_atfork(offer_channel, NULL, leave_channel_to_parent);
  signal(SIGRTMAX, simulator_ended);
  word device_start = reserve_device_addresses(fixed_end() ? MAP_FIXED : 0);
  converse(&(struct message){ATTACH, 0, {getpid(), device_start, (word)mmap, (word)mprotect, (word)munmap, (word)malloc,
                                         (word)fwrite, (word)fflush, (word)stdout, (word)free, (word)stub_named,
                                         (word)start_host_function, (word)has_returned, (word)let_others_call,
                                         (word)watch_for_idleness}});
  calls->ended++;
}

static word forward(struct message *message, enum role role) {
  static pthread_once_t attached = PTHREAD_ONCE_INIT;
  if (is_in_host_function) return NOT_PERMITTED;
  if (ownership == FORKED_LATE) return INITIALIZATION_ERROR;
  if ((ownership == OFFERED || ownership == ABSENT) && role == CLEANS_UP) return 0;
  int saved_errno = errno;
  pthread_once(&attached, attach);
  calls->begun++;
  pthread_mutex_lock(&lock);
  if (ownership == OFFERED) take_channel(), converse(&(struct message){OWNER, 0, {getpid()}});
  if (role == USES_GPU) ownership = OWNED;
  word result = converse(message);
  pthread_mutex_unlock(&lock);
  calls->ended++;
  errno = saved_errno;
  return result;
}

/** After a call that uses the GPU, a forked child cannot. */
static enum role role_of(const char *name) {
  if (starts(name, "__cudaUnregister")) return CLEANS_UP;
  return starts(name, "__cudaRegister") || starts(name, "__cudaInitModule") || strstr(name, "GetVersion") ? PREPARES : USES_GPU;
}

/** NVIDIA's compilers look for the driver to use its cache, and work without it. */
static int is_compilers_probe(const struct call *call) {
  Dl_info caller;
  if (strcmp(call->name + 2, "cuInit") && strcmp(call->name + 2, "cuGetExportTable")) return 0;
  const char *file = dladdr((void *)call->return_address, &caller) ? basename(caller.dli_fname) : "";
  return starts(file, "libnvrtc") || starts(file, "libnvvm") || starts(file, "libnvJitLink");
}

/** A name starts with two digits, the major version of its runtime. No function that we serve takes a float. */
__attribute__((used)) static word take_call(const struct call *call) {
  word result;
  if (answer_locally(call->name + 2, call->registers, &result)) return result;
  if (is_compilers_probe(call)) return INITIALIZATION_ERROR;
  struct message message = {(word)call->name};
  memcpy(message.arguments, call->registers, sizeof call->registers);
  memcpy(message.arguments + 6, call->stack, sizeof call->stack);
  return forward(&message, role_of(call->name + 2));
}

/** The last chance to run what the process never waited for. */
__attribute__((destructor)) static void leave(void) { forward(&(struct message){LEAVING}, CLEANS_UP); }
