/* Compiles FV_SOURCE for the processor features that FV_TARGET names. */
#include "../dispatch.h"

#ifdef FV_HAS_X86_KERNELS
#include <immintrin.h>

#define PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define USE(features) \
    PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#else
#define USE(features) PRAGMA(GCC target(features))
#endif

USE(FV_TARGET)
#include FV_SOURCE

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
