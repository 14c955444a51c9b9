# SPDX-License-Identifier: GPL-2.0
# Turns what libabigail's abidw writes into one fact a line: exported symbols, the layouts and
# enumerators of our types, and the prototype behind each variable called prototype_of_NAME.

function attribute(name,    rest) {
	if (!match($0, " " name "='"))
		return ""
	rest = substr($0, RSTART + RLENGTH)
	return substr(rest, 1, index(rest, "'") - 1)
}

# A type is spelled as before[id], the type inner[id], and after[id].
function define(prefix, suffix,    id) {
	id = attribute("id")
	before[id] = prefix
	inner[id] = prefix ~ /^(const |volatile )*$/ ? attribute("type-id") : ""
	after[id] = suffix
	return id
}

function spell(id) {
	return id == "" ? "" : before[id] spell(inner[id]) after[id] spell_parameters(id)
}

function spell_parameters(id,    i, list) {
	if (!(id in parameters))
		return ""
	for (i = 1; i <= parameters[id]; i++)
		list = list (i > 1 ? ", " : "") spell(parameter[id, i])
	return " (" list ")"
}

# Reserved members are left out, so that they can be put to use.
function print_members(title, id, base,    i, offset) {
	for (i = 1; i <= members[id]; i++) {
		offset = base + member_offset[id, i]
		if (member_name[id, i] == "")
			print_members(title, member_type[id, i], offset)
		else if (member_name[id, i] !~ /^reserved/)
			print title "." member_name[id, i], "at", offset / 8, "is",
				spell(member_type[id, i])
	}
}

function is_ours(name) {
	return name ~ /^(struct|union) (kw|keyway)_/
}

{ element = $1; sub(/\/?>$/, "", element) }

element == "<abi-corpus" && attribute("soname") != "" { print "soname", attribute("soname") }

element == "<elf-symbol" && attribute("is-defined") == "yes" {
	kind = attribute("type")
	sub(/-type$/, "", kind)
	print kind, attribute("name") (attribute("version") == "" ? "" : "@" attribute("version"))
}

element == "<type-decl" || element == "<typedef-decl" { define(attribute("name")) }
element == "<pointer-type-def" { define("", " *") }
element == "<qualified-type-def" { define(attribute("const") == "yes" ? "const " : "") }
element == "<array-type-def" { array = define("") }
element == "<subrange" { after[array] = after[array] "[" attribute("length") "]" }

element == "<function-type" { parameters[signature = define("")] = 0 }
element == "</function-type" { signature = "" }
element == "<parameter" && signature != "" {
	parameter[signature, ++parameters[signature]] = attribute("type-id")
}
element == "<return" && signature != "" { inner[signature] = attribute("type-id") }

element == "<enum-decl" { define("enum " attribute("name")) }
element == "<enumerator" && attribute("name") ~ /^(KW|KEYWAY)_/ {
	print "constant", attribute("name"), "=", attribute("value")
}

element == "<class-decl" || element == "<union-decl" {
	id = define((element == "<class-decl" ? "struct " : "union ") attribute("name"))
	if ($0 !~ /\/>$/) {
		bits[id] = attribute("size-in-bits")
		members[id] = 0
		open[++depth] = id
	}
}
element == "</class-decl" || element == "</union-decl" { depth-- }
element == "<data-member" {
	id = open[depth]
	member_offset[id, ++members[id]] = attribute("layout-offset-in-bits")
}
element == "<var-decl" && depth {
	member_name[id, members[id]] = attribute("name")
	member_type[id, members[id]] = attribute("type-id")
}
element == "<var-decl" && attribute("name") ~ /^prototype_of_/ {
	prototype[substr(attribute("name"), length("prototype_of_") + 1)] = attribute("type-id")
}

END {
	for (name in prototype)
		print "prototype", name, "is", spell(inner[prototype[name]])
	for (id in bits) {
		if (!is_ours(before[id]))
			continue
		print before[id], "has", bits[id] / 8, "bytes"
		print_members(before[id], id, 0)
	}
}
