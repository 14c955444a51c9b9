/* SPDX-License-Identifier: GPL-2.0 */
/* The NIST curves' sizes and validity checks, from the kernel's own description of them. */
#ifndef KEYWAY_CURVE_H
#define KEYWAY_CURVE_H

/* The ECC headers rely on this one. */
#include <linux/kernel.h>

#include <crypto/ecc_curve.h>
#include <crypto/ecdh.h>
#include <crypto/internal/ecc.h>

#include "number.h"

#define KW_MAX_COORDINATE 48

static inline const struct ecc_curve *kw_curve(enum kw_key_type type)
{
	return ecc_get_curve(type == KW_KEY_P256 ? ECC_CURVE_NIST_P256 : ECC_CURVE_NIST_P384);
}

static inline unsigned int kw_curve_size(enum kw_key_type type)
{
	return type == KW_KEY_P384 ? 48 : 32;
}

/* Whether 0 < x and x + @margin < the curve's order. */
static inline bool kw_curve_is_scalar(enum kw_key_type type, struct kw_number x, u8 margin)
{
	const struct ecc_curve *curve = kw_curve(type);
	u64 order[ECC_MAX_DIGITS];

	ecc_swap_digits(curve->n, order, curve->g.ndigits);
	return x.length && kw_number_below(x, kw_number(order, kw_curve_size(type)), margin);
}

/* With cofactor 1, every point on the curve is in the group. @point is x then y. */
static inline bool kw_curve_has_point(enum kw_key_type type, const u8 *point)
{
	const struct ecc_curve *curve = kw_curve(type);
	u64 x[ECC_MAX_DIGITS], y[ECC_MAX_DIGITS];
	struct ecc_point digits = ECC_POINT_INIT(x, y, curve->g.ndigits);

	ecc_swap_digits(point, x, digits.ndigits);
	ecc_swap_digits(point + kw_curve_size(type), y, digits.ndigits);
	return !ecc_is_pubkey_valid_partial(curve, &digits);
}

#endif /* KEYWAY_CURVE_H */
