/* _ngrams and _text both need these two files. The extensions are built in parallel, so listing the
 * files for both would have two compilers write the same object file. */
#include "../text/decimal.c"
#include "../text/pieces.c"
