// Every function that the runtime calls takes at most 12 integers and pointers.
#include <dlfcn.h>
#include <stdio.h>

#define PARAMETERS long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l
#define SPY(name)                                                       \
    int name(PARAMETERS) {                                              \
        int (*real)(PARAMETERS) = dlsym(dlopen(DRIVER, RTLD_LAZY | RTLD_DEEPBIND), #name); \
        fputs(#name "\n", stderr);                                      \
        return real(a, b, c, d, e, f, g, h, i, j, k, l);                \
    }
