/* SPDX-License-Identifier: GPL-2.0 */
/* With swiotlb=force, this is all that sets x86 apart from a machine whose DMA is not coherent. */
#include <linux/dma-mapping.h>

#define dma_get_cache_alignment() 64
