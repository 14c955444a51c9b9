// SPDX-License-Identifier: GPL-2.0
/* The parts of keyway-soak whose input a real server cannot dictate. */
#include <math.h>

#include "libuser/tools/keyway-soak/http.h"
#include "libuser/tools/keyway-soak/latency.h"

#include <kselftest_harness.h>

TEST(percentiles_are_within_half_a_percent)
{
	static struct latency latency;

	for (int i = 0; i < 1000; i++)
		latency_add(&latency, (i * 37 % 1000 + 1) / 1e3);
	for (int percent = 1; percent < 100; percent++)
		EXPECT_TRUE(fabs(latency_percentile(&latency, percent) * 100 / percent - 1) <=
			    0.005);
	EXPECT_TRUE(latency_percentile(&latency, 0) == 0.001);
	EXPECT_TRUE(latency_percentile(&latency, 100) == 1);
	EXPECT_TRUE(fabs(latency_mean(&latency) - 0.5005) < 1e-9);
}

TEST(extreme_latencies_are_kept)
{
	static struct latency latency;

	EXPECT_TRUE(isnan(latency_percentile(&latency, 50)));
	latency_add(&latency, 0);
	latency_add(&latency, 30 * 86400);
	EXPECT_TRUE(latency_percentile(&latency, 50) < 2e-6);
	EXPECT_TRUE(latency_percentile(&latency, 99) == 30 * 86400);
}

TEST(a_response_may_be_split_anywhere)
{
	static const char text[] =
		"HTTP/1.1 200 OK\r\n"
		"X-Long: 0123456789012345678901234567890123456789012345678901234Content-Length: 1\r\n"
		"content-length:\t5\r\n\r\n\r\n\r\n!";
	const size_t length = sizeof(text) - 1;

	for (size_t split = 0; split < length; split++) {
		struct http_response response = {};

		ASSERT_EQ(HTTP_MORE, http_feed(&response, text, split));
		ASSERT_FALSE(http_may_end(&response));
		ASSERT_EQ(HTTP_COMPLETE, http_feed(&response, text + split, length - split));
		ASSERT_EQ(200, response.status);
	}
}

TEST_HARNESS_MAIN
