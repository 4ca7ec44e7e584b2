/* Two extensions use these. Each needs its own object file, since they are built at once. */
#include "../text/decimal.c"
#include "../text/pieces.c"
