// Which process has the channel. A process borrows it from the doorkeeper at its first call, and has it until it ends.
// CUDA works in a child only if that was forked before the GPU was used, so such a fork leaves the channel in a socket
// that both processes share, and the first of them to need it takes it.

static enum { ABSENT, UNUSED, OFFERED, OWNED, FORKED_LATE } ownership;
static int channel, offer, loan;

/** How a process that has no channel stops the run. src/program/run-folder.ts reads the note. */
static void refuse(void) {
  enum { REFUSED_STATUS = 2 };
  int file = open(in_folder("refused"), O_WRONLY | O_APPEND);
  fflush(stdout);
  if (file < 0) dprintf(STDERR_FILENO, "warplab: %s uses CUDA after the simulator has ended.\n", program_invocation_name);
  else dprintf(file, "%s\n", program_invocation_name);
  _exit(REFUSED_STATUS);
}

static void borrow_channel(void) {
  struct sockaddr_un address = door();
  loan = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(loan, (struct sockaddr *)&address, sizeof address) || (channel = pass_descriptor(loan, -1, 0)) < 0) refuse();
  ownership = UNUSED;
}

static void offer_channel(void) {
  int ends[2];
  if (ownership != UNUSED) return;
  if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends) || pass_descriptor(ends[0], channel, 0) < 0) refuse();
  close(ends[0]), close(channel);
  offer = ends[1], ownership = OFFERED;
}

static void take_channel(void) {
  if ((channel = pass_descriptor(offer, -1, MSG_DONTWAIT)) < 0) refuse();
  close(offer);
  ownership = UNUSED;
}

static void leave_channel_to_parent(void) {
  if (ownership != OWNED) return;
  close(channel), close(loan);
  ownership = FORKED_LATE;
}
