// The calls that never reach the simulator. They work even in a host function or a forked child, where others only fail.

#define ERROR(code, name, text, driver_name) [code] = {name, text, driver_name},
static const char *const errors[][3] = {ERRORS};
enum { NAME, TEXT, DRIVER_NAME };

static const char *describe(unsigned code, int part) { return code < sizeof errors / sizeof *errors ? errors[code][part] : NULL; }

// What stands between <<< and >>> is only handed back.
typedef struct { unsigned x, y, z; } dim3;
static __thread struct configuration { dim3 grid, block; word shared, stream; struct configuration *outer; } *pushed;

static word push_configuration(const word *given) {
  struct configuration *top = malloc(sizeof *top);
  *top = (struct configuration){{given[0], given[0] >> 32, given[1]}, {given[2], given[2] >> 32, given[3]}, given[4], given[5], pushed};
  pushed = top;
  return 0;
}

static word pop_configuration(const word *places) {
  struct configuration *top = pushed;
  if (!top) return MISSING_CONFIGURATION;
  *(dim3 *)places[0] = top->grid, *(dim3 *)places[1] = top->block, *(word *)places[2] = top->shared, *(word *)places[3] = top->stream;
  pushed = top->outer;
  free(top);
  return 0;
}

/** Says whether it is such a call. */
static int answer_locally(const char *name, const word *arguments, word *result) {
  int is_text = strstr(name, "String") != NULL;
  if (!strcmp(name, "__cudaPushCallConfiguration")) *result = push_configuration(arguments);
  else if (!strcmp(name, "__cudaPopCallConfiguration")) *result = pop_configuration(arguments);
  else if (starts(name, "cudaGetError")) *result = (word)(describe(arguments[0], is_text ? TEXT : NAME) ?: "unrecognized error code");
  else if (starts(name, "cuGetError")) *result = !(*(const char **)arguments[1] = describe(arguments[0], is_text ? TEXT : DRIVER_NAME));
  else return 0;
  return 1;
}
