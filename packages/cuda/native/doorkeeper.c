// Lends the channel, its standard input, to one process of the run after another. Node cannot do that without its
// event loop. It ends when the program has, or when a process dies in the middle of a call and leaves the channel unusable.
#include "run.h"
#include <poll.h>

enum { CHANNEL = 0, WATCH_MILLISECONDS = 5 };

static int is_running(pid_t id) {
  char path[32], text[256] = "";
  sprintf(path, "/proc/%d/stat", id);
  int file = open(path, O_RDONLY);
  const char *name_end = read(file, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
  close(file);
  return name_end && name_end[2] != 'Z';
}

int main(void) {
  struct sockaddr_un address = door();
  struct calls *calls = shared_calls();
  int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  word program;
  signal(SIGINT, SIG_IGN);
  if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, SOMAXCONN)) return perror("warplab"), 1;
  if (write(CHANNEL, "", 1) != 1 || recv(CHANNEL, &program, sizeof program, MSG_WAITALL) != sizeof program) return 1;

  enum { SIMULATOR, BORROWER, DOOR };
  struct pollfd watched[] = {[SIMULATOR] = {CHANNEL}, [BORROWER] = {-1}, [DOOR] = {listener, POLLIN}};
  struct ucred borrower;
  while (poll(watched, 3, WATCH_MILLISECONDS), !watched[SIMULATOR].revents) {
    if (watched[BORROWER].revents) {
      close(watched[BORROWER].fd), watched[BORROWER].fd = -1;
      if (calls->begun != calls->ended) return 0;
    }
    if (watched[DOOR].revents) {
      int caller = accept(listener, NULL, NULL);
      if (watched[BORROWER].fd >= 0) close(caller);
      else if (pass_descriptor(watched[BORROWER].fd = caller, CHANNEL, 0) >= 0)
        getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &borrower, &(socklen_t){sizeof borrower});
    }
    if (!is_running(program)) return 0;
  }
  int is_lent = watched[BORROWER].fd >= 0 && !watched[BORROWER].revents;
  if (is_lent) kill(borrower.pid, SIGRTMAX);
  if (!is_lent || borrower.pid != (pid_t)program) kill(program, SIGKILL);
}
