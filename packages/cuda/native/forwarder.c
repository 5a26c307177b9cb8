// Stands in for the CUDA runtime library. Each function sends its raw arguments
// to the simulator, and then does as it is told until it is given a value to return.
// src/program/channel.ts is the other end. src/program/native.ts defines FUNCTIONS, DRIVER_FUNCTIONS and ERRORS.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include "ownership.h"

typedef uint64_t word;
enum { LIBRARY = 4 };                                       // an inherited descriptor
enum { ATTACH = -1, RESULT = -2, IDLE = -3, OWNER = -4 };   // messages that are no runtime call
enum { RETURN, SEND, RECEIVE, SEND_POINTEE, CALL, MERGE };  // commands
enum { INITIALIZATION_ERROR = 3, MISSING_CONFIGURATION = 52, NOT_PERMITTED = 800 };
enum { MERGE_BYTES = 1 << 18 };
enum role { USES_GPU, PREPARES, CLEANS_UP };

struct message { word function, thread, arguments[14]; };
struct command { word kind, operands[7]; };

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static word threads;
static __thread word thread;
static __thread int is_in_host_function;
static _Atomic word calls_begun, calls_ended;
const char warplab_forwarder; // no-driver.c looks for it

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

static word forward(struct message *message, enum role role) {
  if (is_in_host_function) return NOT_PERMITTED;
  if (ownership == FORKED_LATE) return INITIALIZATION_ERROR;
  if (ownership == OFFERED && role == CLEANS_UP) return 0;
  int saved_errno = errno;
  calls_begun++;
  pthread_mutex_lock(&lock);
  if (ownership == OFFERED) take_channel(), converse(&(struct message){OWNER, 0, {getpid()}});
  if (role == USES_GPU) ownership = OWNED;
  word result = converse(message);
  pthread_mutex_unlock(&lock);
  calls_ended++;
  errno = saved_errno;
  return result;
}

#include "host-functions.h"

// No runtime function takes a float, so on x86-64 fourteen words hold the arguments of any of them.
#define FORWARD(index, name, role)                                                                 \
  word name(word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, \
            word l, word m, word n) {                                                              \
    return forward(&(struct message){index, 0, {a, b, c, d, e, f, g, h, i, j, k, l, m, n}}, role); \
  }
FUNCTIONS
static void *const driver_functions[] = {DRIVER_FUNCTIONS};

// These two work even in a host function or a forked child, where other calls only return an error.
#define ERROR(code, name, text) [code] = {name, text},
static const char *const errors[][2] = {ERRORS};

static const char *describe(unsigned code, int part) {
  return code < sizeof errors / sizeof *errors && errors[code][part] ? errors[code][part] : "unrecognized error code";
}
const char *cudaGetErrorName(unsigned code) { return describe(code, 0); }
const char *cudaGetErrorString(unsigned code) { return describe(code, 1); }

// What stands between <<< and >>> is only handed back, so it need not cross the channel.
typedef struct { unsigned x, y, z; } dim3;
static __thread struct configuration { dim3 grid, block; word shared, stream; struct configuration *outer; } *pushed;

int __cudaPushCallConfiguration(dim3 grid, dim3 block, word shared, word stream) {
  struct configuration *top = malloc(sizeof *top);
  *top = (struct configuration){grid, block, shared, stream, pushed};
  pushed = top;
  return 0;
}

int __cudaPopCallConfiguration(dim3 *grid, dim3 *block, word *shared, word *stream) {
  struct configuration *top = pushed;
  if (!top) return MISSING_CONFIGURATION;
  *grid = top->grid, *block = top->block, *shared = top->shared, *stream = top->stream;
  pushed = top->outer;
  free(top);
  return 0;
}

__attribute__((constructor)) static void attach(void) {
  // What the program starts gets neither the channel nor this library.
  const char *others = strchr(getenv("LD_PRELOAD"), ':');
  others ? setenv("LD_PRELOAD", others + 1, 1) : unsetenv("LD_PRELOAD");
  close(LIBRARY);
  fcntl(channel, F_SETFD, FD_CLOEXEC);
  pthread_atfork(offer_channel, NULL, leave_channel_to_parent);
  char id[16];
  sprintf(id, "%d", getpid());
  setenv(PROGRAM_VARIABLE, id, 1);

  signal(SIGRTMAX, simulator_ended);
  prctl(PR_SET_PDEATHSIG, SIGRTMAX);
  converse(&(struct message){ATTACH, 0, {(word)mmap, (word)mprotect, (word)munmap, (word)malloc, (word)free,
                                         (word)fwrite, (word)fflush, (word)stdout, (word)start_host_function,
                                         (word)has_returned, (word)let_others_call, (word)watch_for_idleness,
                                         (word)driver_functions}});
}
