// SPDX-License-Identifier: GPL-2.0
/* Making, reading, changing, copying and finding objects. None of it needs a card. */
#include "lib/harness.h"

static struct attributes readable_key(void)
{
	return WITH(secret_key(bytes_random(32)), no(CKA_SENSITIVE), yes(CKA_EXTRACTABLE));
}

SESSION_TEST(token_objects_of_every_kind_read_back_after_a_restart)
{
	struct key rsa = rsa_key(2048), ec = ec_key(KW_KEY_P384);
	struct attributes objects[] = {
		WITH(data_object(""), octets(CKA_VALUE, bytes_random(100000))),
		WITH(certificate_object(""), octets(CKA_ID, bytes_hex("00ff00"))),
		public_key(&rsa),
		public_key(&ec),
		on_token(readable_key()),
	};

	log_in(session);
	for (size_t i = 0; i < ARRAY_SIZE(objects); i++) {
		objects[i] = WITH(objects[i], yes(CKA_TOKEN), octets(CKA_LABEL, bytes_random(20)));
		create(session, objects[i]);
	}
	create(session, data_object("only for this session"));
	module_restart();
	session = session_open(READ_ONLY);
	log_in(session);
	EXPECT_EQ(ARRAY_SIZE(objects), count_matches(session, NO_ATTRIBUTES));
	for (size_t i = 0; i < ARRAY_SIZE(objects); i++)
		EXPECT_TRUE(has(session, only_match(session, objects[i]), objects[i]));
}

SESSION_TEST(attributes_that_were_not_given_have_the_standards_values)
{
	struct attributes common = ATTRIBUTES(no(CKA_TOKEN), yes(CKA_MODIFIABLE), yes(CKA_COPYABLE),
					      yes(CKA_DESTROYABLE), string(CKA_LABEL, ""));
	struct attributes imported =
		WITH(common, no(CKA_LOCAL), string(CKA_ID, ""),
		     number(CKA_KEY_GEN_MECHANISM, CK_UNAVAILABLE_INFORMATION));
	struct key rsa = rsa_key(1025);

	EXPECT_TRUE(has(session, create(session, without(data_object(""), CKA_LABEL)), common));
	EXPECT_TRUE(has(session, create(session, public_key(&rsa)),
			WITH(imported, number(CKA_MODULUS_BITS, 1025))));
	EXPECT_TRUE(has(session,
			create(session, WITH(secret_key(bytes_random(24)), yes(CKA_SENSITIVE),
					     no(CKA_EXTRACTABLE))),
			WITH(imported, number(CKA_VALUE_LEN, 24), no(CKA_ALWAYS_SENSITIVE),
			     no(CKA_NEVER_EXTRACTABLE))));
}

SESSION_TEST(one_attribute_that_cannot_be_read_does_not_stop_the_others)
{
	CK_OBJECT_HANDLE key = create(session,
				      WITH(secret_key(bytes_random(16)), yes(CKA_SENSITIVE),
					   string(CKA_LABEL, "label")));
	const struct {
		CK_ATTRIBUTE attribute;
		CK_RV rv;
	} cases[] = {
		{ octets(CKA_VALUE, bytes_zero(16)), CKR_ATTRIBUTE_SENSITIVE },
		{ octets(CKA_MODULUS, bytes_zero(16)), CKR_ATTRIBUTE_TYPE_INVALID },
		{ octets(CKA_VENDOR_DEFINED + 77, bytes_zero(16)), CKR_ATTRIBUTE_TYPE_INVALID },
		{ octets(CKA_LABEL, bytes_zero(4)), CKR_BUFFER_TOO_SMALL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		CK_ATTRIBUTE list[] = { cases[i].attribute,
					octets(CKA_LABEL, bytes_zero(9)),
					{ CKA_KEY_TYPE, NULL, 999 } };

		EXPECT_EQ(cases[i].rv, p11->C_GetAttributeValue(session, key, list, 3));
		EXPECT_EQ(CK_UNAVAILABLE_INFORMATION, list[0].ulValueLen);
		EXPECT_TRUE(all_bytes_are(list[0].pValue, cases[i].attribute.ulValueLen, 0));
		EXPECT_EQ(5, list[1].ulValueLen);
		EXPECT_STREQ("label", list[1].pValue);
		EXPECT_EQ(sizeof(CK_KEY_TYPE), list[2].ulValueLen);
	}
}

SESSION_TEST(a_bad_template_makes_nothing_and_names_its_fault)
{
	struct key rsa = rsa_key(1024), ec = ec_key(KW_KEY_P256);
	struct attributes data = data_object("bad"), twice = data;
	CK_ATTRIBUTE brainpool = octets(CKA_EC_PARAMS, bytes_hex("06092b2403030208010107"));

	twice.at[twice.count++] = string(CKA_LABEL, "another");
	EXPECT_EQ(CKR_TEMPLATE_INCONSISTENT, try_create(session, twice));
	EXPECT_EQ(CKR_TEMPLATE_INCOMPLETE, try_create(session, without(data, CKA_CLASS)));
	EXPECT_EQ(CKR_TEMPLATE_INCOMPLETE,
		  try_create(session, without(public_key(&rsa), CKA_MODULUS)));
	EXPECT_EQ(CKR_TEMPLATE_INCOMPLETE,
		  try_create(session, without(readable_key(), CKA_KEY_TYPE)));
	EXPECT_EQ(CKR_TEMPLATE_INCOMPLETE,
		  try_create(session, without(certificate_object(""), CKA_SUBJECT)));
	EXPECT_EQ(CKR_ATTRIBUTE_TYPE_INVALID,
		  try_create(session, WITH(data, yes(CKA_VENDOR_DEFINED + 77))));
	EXPECT_EQ(CKR_ATTRIBUTE_VALUE_INVALID,
		  try_create(session, WITH(data, number(CKA_CLASS, 99))));
	EXPECT_EQ(CKR_ATTRIBUTE_VALUE_INVALID,
		  try_create(session, WITH(data, number(CKA_TOKEN, 1))));
	EXPECT_EQ(CKR_ATTRIBUTE_VALUE_INVALID, try_create(session, secret_key(bytes_random(17))));
	EXPECT_EQ(CKR_ATTRIBUTE_VALUE_INVALID,
		  try_create(session, WITH(public_key(&ec), string(CKA_EC_POINT, "\x04\x41\x04"))));
	EXPECT_EQ(CKR_CURVE_NOT_SUPPORTED, try_create(session, WITH(public_key(&ec), brainpool)));
	EXPECT_EQ(CKR_ATTRIBUTE_READ_ONLY,
		  try_create(session, WITH(readable_key(), yes(CKA_LOCAL))));
	EXPECT_NE(CKR_OK, try_create(session, WITH(data, { CKA_VALUE, NULL, 1 })));
	EXPECT_NE(CKR_OK, try_create(session, WITH(data, { CKA_VALUE, "", ~0UL })));
	/* Only the officer may trust a certificate. */
	EXPECT_NE(CKR_OK, try_create(session, WITH(certificate_object(""), yes(CKA_TRUSTED))));
	EXPECT_EQ(0, count_matches(session, NO_ATTRIBUTES));
}

SESSION_TEST(a_change_is_made_whole_or_not_at_all)
{
	struct attributes key = on_token(WITH(readable_key(), string(CKA_LABEL, "old")));
	struct attributes change = ATTRIBUTES(string(CKA_LABEL, "new"), string(CKA_ID, "id"));
	const CK_ATTRIBUTE fixed[] = {
		number(CKA_CLASS, CKO_DATA),
		number(CKA_KEY_TYPE, CKK_GENERIC_SECRET),
		no(CKA_TOKEN),
		no(CKA_PRIVATE),
		yes(CKA_LOCAL),
		octets(CKA_VALUE, bytes_random(32)),
	};
	CK_OBJECT_HANDLE object;

	log_in(session);
	object = create(session, key);
	for (size_t i = 0; i < ARRAY_SIZE(fixed); i++)
		EXPECT_EQ(CKR_ATTRIBUTE_READ_ONLY,
			  try_set(session, object, WITH(change, fixed[i])));
	EXPECT_TRUE(has(session, object, key));
	ASSERT_EQ(CKR_OK, try_set(session, object, change));
	EXPECT_EQ(object, only_match(session, change));
	EXPECT_EQ(0, count_matches(session, key));

	module_restart();
	session = session_open(READ_ONLY);
	log_in(session);
	EXPECT_TRUE(has(session, only_match(session, change), merged(key, change)));
}

SESSION_TEST(a_key_that_has_been_closed_cannot_be_opened_again)
{
	const CK_ATTRIBUTE closing[] = { yes(CKA_SENSITIVE), no(CKA_EXTRACTABLE) };
	const CK_ATTRIBUTE opening[] = { no(CKA_SENSITIVE), yes(CKA_EXTRACTABLE) };

	for (int i = 0; i < 2; i++) {
		CK_OBJECT_HANDLE key = create(session, readable_key()), copy;
		struct attributes value =
			ATTRIBUTES(octets(CKA_VALUE, value_of(session, key, CKA_VALUE)));

		ASSERT_EQ(CKR_OK, try_set(session, key, ATTRIBUTES(closing[i])));
		EXPECT_EQ(CKR_ATTRIBUTE_READ_ONLY, try_set(session, key, ATTRIBUTES(opening[i])));
		EXPECT_NE(CKR_OK, try_copy(session, key, ATTRIBUTES(opening[i]), &copy));
		ASSERT_EQ(CKR_OK, try_copy(session, key, NO_ATTRIBUTES, &copy));
		EXPECT_EQ(CKR_ATTRIBUTE_SENSITIVE, try_read(session, key, CKA_VALUE));
		EXPECT_EQ(CKR_ATTRIBUTE_SENSITIVE, try_read(session, copy, CKA_VALUE));
		/* A search would confirm a guess. */
		EXPECT_EQ(0, count_matches(session, value));
	}
}

SESSION_TEST(a_sensitive_key_is_extractable_only_if_its_template_says_so)
{
	struct attributes sensitive = ATTRIBUTES(yes(CKA_SENSITIVE));
	struct attributes sized = WITH(sensitive, number(CKA_VALUE_LEN, 16));
	struct attributes key = merged(secret_key(bytes_random(16)), sensitive);
	struct attributes closed = WITH(sensitive, no(CKA_EXTRACTABLE));
	CK_MECHANISM mechanism = MECHANISM(CKM_AES_KEY_GEN);
	CK_OBJECT_HANDLE made, open = create(session, without(key, CKA_SENSITIVE));

	EXPECT_TRUE(has(session, create(session, key), closed));
	MUST_OK(p11->C_GenerateKey(session, &mechanism, sized.at, sized.count, &made));
	EXPECT_TRUE(has(session, made, WITH(closed, yes(CKA_NEVER_EXTRACTABLE))));
	MUST_OK(try_copy(session, open, sensitive, &made));
	EXPECT_TRUE(has(session, made, closed));
	EXPECT_TRUE(has(session, open, ATTRIBUTES(no(CKA_SENSITIVE), yes(CKA_EXTRACTABLE))));

	MUST_OK(try_copy(session, create(session, WITH(key, yes(CKA_EXTRACTABLE))), sensitive,
			 &made));
	EXPECT_TRUE(has(session, made, WITH(sensitive, yes(CKA_EXTRACTABLE))));
}

SESSION_TEST(only_the_officer_changes_copies_or_destroys_what_is_trusted)
{
	struct key rsa = rsa_key(1024);
	const struct attributes kinds[] = { certificate_object("trusted"),
					    WITH(public_key(&rsa), no(CKA_WRAP)) };
	const struct attributes changes[] = { ATTRIBUTES(string(CKA_ID, "another")),
					      ATTRIBUTES(yes(CKA_WRAP)) };
	struct attributes distrust = ATTRIBUTES(no(CKA_TRUSTED));
	CK_OBJECT_HANDLE objects[2], copy;

	MUST_OK(p11->C_Login(session, CKU_SO, PIN(SO_PIN)));
	for (int i = 0; i < 2; i++)
		objects[i] = create(session, WITH(kinds[i], yes(CKA_TOKEN), yes(CKA_TRUSTED)));
	MUST_OK(p11->C_Logout(session));
	for (int user = 0; user < 2; user++) {
		if (user)
			log_in(session);
		for (int i = 0; i < 2; i++) {
			struct attributes brief = WITH(changes[i], no(CKA_TOKEN));

			EXPECT_EQ(CKR_ACTION_PROHIBITED, try_set(session, objects[i], changes[i]));
			EXPECT_EQ(CKR_ACTION_PROHIBITED, try_set(session, objects[i], distrust));
			EXPECT_EQ(CKR_ACTION_PROHIBITED, p11->C_DestroyObject(session, objects[i]));
			ASSERT_EQ(CKR_OK, try_copy(session, objects[i], brief, &copy));
			EXPECT_TRUE(has(session, copy, distrust));
		}
	}
	MUST_OK(p11->C_Logout(session));
	MUST_OK(p11->C_Login(session, CKU_SO, PIN(SO_PIN)));
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(CKR_OK, try_set(session, objects[i], changes[i]));
		ASSERT_EQ(CKR_OK, try_copy(session, objects[i], NO_ATTRIBUTES, &copy));
		EXPECT_TRUE(has(session, copy, ATTRIBUTES(yes(CKA_TRUSTED))));
		EXPECT_EQ(CKR_OK, p11->C_DestroyObject(session, objects[i]));
	}
}

SESSION_TEST(an_object_can_forbid_changing_copying_and_destroying)
{
	struct attributes label = ATTRIBUTES(string(CKA_LABEL, "new"));
	CK_OBJECT_HANDLE copy,
		object = create(session, WITH(data_object("old"), no(CKA_MODIFIABLE),
					      no(CKA_COPYABLE), no(CKA_DESTROYABLE)));

	EXPECT_EQ(CKR_ACTION_PROHIBITED, try_set(session, object, label));
	EXPECT_EQ(CKR_ACTION_PROHIBITED, try_copy(session, object, label, &copy));
	EXPECT_EQ(CKR_ACTION_PROHIBITED, p11->C_DestroyObject(session, object));
	EXPECT_EQ(object, only_match(session, NO_ATTRIBUTES));
}

SESSION_TEST(a_copy_has_a_life_of_its_own)
{
	struct attributes original = certificate_object("original");
	struct attributes changes = ATTRIBUTES(yes(CKA_TOKEN), string(CKA_LABEL, "copy"));
	CK_OBJECT_HANDLE object = create(session, original), same, changed;

	ASSERT_EQ(CKR_OK, try_copy(session, object, NO_ATTRIBUTES, &same));
	ASSERT_EQ(CKR_OK, try_copy(session, object, changes, &changed));
	EXPECT_NE(CKR_OK, try_copy(session, object, ATTRIBUTES(string(CKA_VALUE, "x")), &changed));
	EXPECT_TRUE(has(session, object, original));
	ASSERT_EQ(CKR_OK, p11->C_DestroyObject(session, object));
	EXPECT_TRUE(has(session, same, original));

	create(session, original);
	EXPECT_EQ(CKR_OBJECT_HANDLE_INVALID, p11->C_DestroyObject(session, object));
	EXPECT_EQ(CKR_OBJECT_HANDLE_INVALID, try_read(session, object, CKA_LABEL));
	EXPECT_EQ(CKR_OBJECT_HANDLE_INVALID, try_set(session, object, changes));
	EXPECT_EQ(CKR_OBJECT_HANDLE_INVALID, try_copy(session, object, changes, &same));
	module_restart();
	session = session_open(READ_ONLY);
	EXPECT_TRUE(has(session, only_match(session, NO_ATTRIBUTES), merged(original, changes)));
}

SESSION_TEST(a_session_object_is_seen_by_all_sessions_and_ends_with_its_own)
{
	CK_SESSION_HANDLE maker = session_open(READ_ONLY);
	CK_OBJECT_HANDLE object = create(maker, data_object("brief")), copy;

	EXPECT_EQ(object, only_match(session, NO_ATTRIBUTES));
	ASSERT_EQ(CKR_OK, try_copy(session, object, NO_ATTRIBUTES, &copy));
	ASSERT_EQ(CKR_OK, try_set(session, object, ATTRIBUTES(string(CKA_LABEL, "changed"))));
	MUST_OK(p11->C_CloseSession(maker));
	EXPECT_EQ(CKR_OBJECT_HANDLE_INVALID, try_read(session, object, CKA_LABEL));
	EXPECT_EQ(copy, only_match(session, NO_ATTRIBUTES));
}

SESSION_TEST(a_read_only_session_cannot_change_the_token)
{
	struct attributes stored = WITH(data_object("stored"), yes(CKA_TOKEN));
	CK_OBJECT_HANDLE object = create(session, stored), copy;
	CK_SESSION_HANDLE reader = session_open(READ_ONLY);

	EXPECT_EQ(CKR_SESSION_READ_ONLY, try_create(reader, stored));
	EXPECT_EQ(CKR_SESSION_READ_ONLY,
		  try_set(reader, object, ATTRIBUTES(string(CKA_LABEL, ""))));
	EXPECT_EQ(CKR_SESSION_READ_ONLY, try_copy(reader, object, NO_ATTRIBUTES, &copy));
	EXPECT_EQ(CKR_SESSION_READ_ONLY, p11->C_DestroyObject(reader, object));
	EXPECT_EQ(object, only_match(reader, stored));
	EXPECT_EQ(CKR_OK, try_copy(reader, object, ATTRIBUTES(no(CKA_TOKEN)), &copy));
}

SESSION_TEST(private_objects_are_out_of_reach_without_a_login)
{
	struct attributes private = WITH(data_object("private"), yes(CKA_PRIVATE));
	CK_OBJECT_HANDLE objects[2], copy;

	EXPECT_EQ(CKR_USER_NOT_LOGGED_IN, try_create(session, private));
	log_in(session);
	objects[0] = create(session, private);
	objects[1] = create(session, on_token(private));
	MUST_OK(p11->C_Logout(session));
	EXPECT_EQ(0, count_matches(session, NO_ATTRIBUTES));
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(CKR_OBJECT_HANDLE_INVALID, try_read(session, objects[i], CKA_VALUE));
		EXPECT_NE(CKR_OK,
			  try_copy(session, objects[i], ATTRIBUTES(no(CKA_PRIVATE)), &copy));
		EXPECT_NE(CKR_OK, p11->C_DestroyObject(session, objects[i]));
	}

	/* Logging out destroyed the session object. */
	log_in(session);
	EXPECT_TRUE(has(session, only_match(session, NO_ATTRIBUTES), on_token(private)));
}

SESSION_TEST(a_search_matches_every_attribute_exactly)
{
	for (int i = 0; i < 60; i++)
		create(session,
		       WITH(certificate_object(i % 2 ? "odd" : "even"), number(CKA_ID, i % 3),
			    i % 5 ? no(CKA_TOKEN) : yes(CKA_TOKEN)));
	create(session, data_object("odd"));

	EXPECT_EQ(61, count_matches(session, NO_ATTRIBUTES));
	EXPECT_EQ(31, count_matches(session, ATTRIBUTES(string(CKA_LABEL, "odd"))));
	EXPECT_EQ(20, count_matches(session, ATTRIBUTES(number(CKA_ID, 2))));
	EXPECT_EQ(2, count_matches(session, ATTRIBUTES(number(CKA_ID, 2), yes(CKA_TOKEN),
						       string(CKA_LABEL, "even"))));
	EXPECT_EQ(0, count_matches(session, ATTRIBUTES(string(CKA_LABEL, "od"))));
	EXPECT_EQ(0, count_matches(session, ATTRIBUTES(string(CKA_LABEL, ""))));
	EXPECT_EQ(0, count_matches(session, ATTRIBUTES(string(CKA_ID, ""))));
	EXPECT_EQ(0, count_matches(session, ATTRIBUTES(yes(CKA_VENDOR_DEFINED + 77))));
}

SESSION_TEST(a_search_is_begun_once_and_survives_changes_under_it)
{
	CK_OBJECT_HANDLE objects[3], found[3];
	CK_ULONG count;

	for (int i = 0; i < 3; i++)
		objects[i] = create(session, data_object("any"));
	EXPECT_EQ(CKR_OPERATION_NOT_INITIALIZED, p11->C_FindObjects(session, found, 1, &count));
	EXPECT_EQ(CKR_OPERATION_NOT_INITIALIZED, p11->C_FindObjectsFinal(session));
	ASSERT_EQ(CKR_OK, p11->C_FindObjectsInit(session, NULL, 0));
	EXPECT_EQ(CKR_OPERATION_ACTIVE, p11->C_FindObjectsInit(session, NULL, 0));
	EXPECT_EQ(3, count_matches(session_open(READ_ONLY), NO_ATTRIBUTES));

	/* As tools empty a token. */
	for (int i = 0; i < 3; i++) {
		ASSERT_EQ(CKR_OK, p11->C_FindObjects(session, &found[i], 1, &count));
		ASSERT_EQ(1, count);
		EXPECT_EQ(CKR_OK, p11->C_DestroyObject(session, found[i]));
	}
	EXPECT_EQ(CKR_OK, p11->C_FindObjects(session, found, 3, &count));
	EXPECT_EQ(0, count);
	EXPECT_EQ(CKR_OK, p11->C_FindObjectsFinal(session));
	EXPECT_EQ(CKR_OBJECT_HANDLE_INVALID, try_read(session, objects[2], CKA_LABEL));
}

SESSION_TEST(secret_keys_are_generated_at_the_length_asked_for)
{
	CK_MECHANISM mechanism = MECHANISM(CKM_AES_KEY_GEN);
	struct attributes list = readable_secret(CKK_AES);
	CK_OBJECT_HANDLE keys[2];

	EXPECT_EQ(CKR_TEMPLATE_INCOMPLETE,
		  p11->C_GenerateKey(session, &mechanism, list.at, list.count, keys));
	for (CK_ULONG length = 16; length <= 40; length += 8) {
		list = WITH(list, number(CKA_VALUE_LEN, length));
		for (int i = 0; i < 2; i++)
			ASSERT_EQ(length <= 32, !p11->C_GenerateKey(session, &mechanism, list.at,
								    list.count, &keys[i]));
		if (length > 32)
			break;
		EXPECT_EQ(length, value_of(session, keys[0], CKA_VALUE).length);
		EXPECT_FALSE(bytes_equal(value_of(session, keys[0], CKA_VALUE),
					 value_of(session, keys[1], CKA_VALUE)));
		EXPECT_TRUE(has(session, keys[0],
				WITH(list, yes(CKA_LOCAL), no(CKA_NEVER_EXTRACTABLE),
				     number(CKA_KEY_GEN_MECHANISM, CKM_AES_KEY_GEN))));
	}
}
