// All kernels, for the instruction set that this file is compiled for. src/compute/backends/kernels.ts says what each
// one computes. Everything but the list is private to this file, so the builds for different sets cannot mix.
#include "kernels/catalogue.h"
#include "kernels/matmul.h"
#if !defined(__AVX512BF16__)  // which changes the products alone
#include "kernels/elementwise.h"
#include "kernels/normalization.h"
#include "kernels/recurrent.h"
#include "kernels/selection.h"
#include "kernels/sparse.h"
#endif

#define KERNEL(name) \
  {#name, [](Team& team, Argument* arguments, int count) { return bind(name, team, Reader(arguments, count)); }}

extern "C" const Kernel KERNEL_LIST[] = {
    KERNEL(matmul),
    KERNEL(catalogueSoftmax),
    KERNEL(catalogueSoftmaxGradient),
#if !defined(__AVX512BF16__)
    KERNEL(unary),
    KERNEL(unaryGradient),
    KERNEL(binary),
    KERNEL(dropout),
    KERNEL(copyColumns),
    KERNEL(transposed),
    KERNEL(adam),
    KERNEL(gather),
    KERNEL(scatter),
    KERNEL(pairDots),
    KERNEL(gatherMax),
    KERNEL(gatherMaxGradient),
    KERNEL(topProducts),
    KERNEL(softmax),
    KERNEL(softmaxGradient),
    KERNEL(standardize),
    KERNEL(standardizeGradient),
    KERNEL(gru),
    KERNEL(gruGradient),
    KERNEL(lstm),
    KERNEL(lstmGradient),
#endif
    {},
};
