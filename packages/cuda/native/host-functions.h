// Host functions run on threads of their own, as under CUDA, since one may wait for the program's other threads.
// src/runtime/host-functions.ts says when.
#include <glob.h>
#include <time.h>

enum { WATCH_MICROSECONDS = 2000, SPIN_CLOCKS = CLOCKS_PER_SEC / 5 };

static pthread_t start_thread(void *(*body)(void *), void *argument) {
  pthread_t started;
  sigset_t all, before; // signals are for the program's own threads
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (pthread_create(&started, NULL, body, argument)) perror("warplab: no thread for a host function"), abort();
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return started;
}

struct host_function { void (*function)(word, word, word); word arguments[3]; };

static void *run_host_function(void *given) {
  struct host_function call = *(struct host_function *)given;
  free(given);
  is_in_host_function = 1;
  call.function(call.arguments[0], call.arguments[1], call.arguments[2]);
  return NULL;
}

static pthread_t start_host_function(void (*function)(word, word, word), word a, word b, word c) {
  struct host_function *call = malloc(sizeof *call);
  *call = (struct host_function){function, {a, b, c}};
  return start_thread(run_host_function, call);
}

static word has_returned(pthread_t function, word seconds_to_wait) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += seconds_to_wait;
  return pthread_timedjoin_np(function, NULL, &deadline) == 0;
}

static void let_others_call(void) {
  pthread_mutex_unlock(&lock);
  usleep(WATCH_MICROSECONDS);
  pthread_mutex_lock(&lock);
}

/** Those that compute or read a disk, with the one that asks. */
static int busy_threads(void) {
  glob_t threads = {0};
  int busy = 0;
  glob("/proc/self/task/*/stat", GLOB_NOSORT, NULL, &threads);
  for (size_t at = 0; at < threads.gl_pathc; at++) {
    char text[128] = "";
    int file = open(threads.gl_pathv[at], O_RDONLY | O_CLOEXEC);
    const char *name_end = read(file, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    busy += name_end && (name_end[2] == 'R' || name_end[2] == 'D');
    close(file);
  }
  globfree(&threads);
  return busy;
}

/** The program makes no runtime call, and either sleeps or has computed for long. A busy machine changes neither. */
static int stays_idle(void) {
  word calls_before = calls->begun;
  int is_in_call = calls->ended != calls_before;
  clock_t start = clock();
  do usleep(WATCH_MICROSECONDS);
  while (!is_in_call && calls->begun == calls_before && busy_threads() > 1 && clock() - start < SPIN_CLOCKS);
  return !is_in_call && calls->begun == calls_before;
}

static void *watch(void *unused) {
  while (!stays_idle() || forward(&(struct message){IDLE}, USES_GPU)) {}
  return unused;
}

/** Tells the simulator whenever the program is idle, for as long as that answers with 1. */
static void watch_for_idleness(void) { pthread_detach(start_thread(watch, NULL)); }
