/* SPDX-License-Identifier: GPL-2.0 */
/* The NIST curves' validity checks, from the kernel's own description of them. */
#ifndef KEYWAY_CURVE_H
#define KEYWAY_CURVE_H

/* The ECC headers rely on this one. */
#include <linux/kernel.h>

#include <crypto/ecc_curve.h>
#include <crypto/ecdh.h>
#include <crypto/internal/ecc.h>

#include "number.h"

/* Of a curve with a linux_group. The kernel has only NIST's, so the size tells them apart. */
static inline const struct ecc_curve *kw_curve(const struct kw_key_info *info)
{
	unsigned int id = ECC_CURVE_NIST_P192;

	while (ecc_get_curve(id)->g.ndigits * sizeof(u64) < info->private_bytes)
		id++;
	return ecc_get_curve(id);
}

/* Whether 0 < x and x + @margin < the curve's order. */
static inline bool kw_curve_is_scalar(const struct kw_key_info *info, struct kw_number x, u8 margin)
{
	const struct ecc_curve *curve = kw_curve(info);
	u64 order[ECC_MAX_DIGITS];

	ecc_swap_digits(curve->n, order, curve->g.ndigits);
	return x.length && kw_number_below(x, kw_number(order, info->private_bytes), margin);
}

/* With cofactor 1, every point on the curve is in the group. @point is x then y. */
static inline bool kw_curve_has_point(const struct kw_key_info *info, const u8 *point)
{
	const struct ecc_curve *curve = kw_curve(info);
	u64 x[ECC_MAX_DIGITS], y[ECC_MAX_DIGITS];
	struct ecc_point digits = ECC_POINT_INIT(x, y, curve->g.ndigits);

	ecc_swap_digits(point, x, digits.ndigits);
	ecc_swap_digits(point + info->private_bytes, y, digits.ndigits);
	return !ecc_is_pubkey_valid_partial(curve, &digits);
}

#endif /* KEYWAY_CURVE_H */
