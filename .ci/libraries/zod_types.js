// Prints a JSON line for each type of a Zod, as the key `x` of an object: zod_types.js PACKAGE
//
// A line has the object's schema, the values that Zod takes, and the probes that it refuses. The
// probes are the values of all the types, and some near misses.

/** @type {typeof import("zod")} */
const z = await import(process.argv[2]);

/** @typedef {[name: string, make: () => import("zod").ZodType, values: unknown[]]} Case */

/** @param {number} version */
const uuidOf = (version) => `67e55044-10b1-${version}26f-9247-bb680e5fe0c8`;
const JWT = "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJhIjoxfQ.c2ln";

const cat = z.object({ kind: z.literal("cat"), lives: z.int() });
const dog = z.object({ kind: z.literal("dog"), name: z.string().nullish() });
/** @type {import("zod").ZodType} */
const tree = z.object({ label: z.string(), children: z.lazy(() => z.array(tree)).optional() });

/**
 * A name starts with the function that Zod exports for the type. Types with no JSON form, such as
 * `bigint`, `date` and `map`, are left out.
 * @type {Case[]}
 */
const CASES = [
  ["any", () => z.any(), [null, "a", [1, [2]], { a: { b: 1 } }]],
  ["unknown", () => z.unknown(), [1.5]],
  ["json", () => z.json(), [null, { a: [1, { b: null }] }]],
  ["null", () => z.null(), [null]],
  ["never, optional", () => z.object({ a: z.never().optional() }), [{}]],
  ["boolean", () => z.boolean(), [true, false]],
  ["number", () => z.number(), [0.1, -3]],
  ["number, bounded", () => z.number().gt(0).lte(10).multipleOf(0.25), [0.75, 10]],
  ["int", () => z.int(), [7, Number.MIN_SAFE_INTEGER]],
  ["int32", () => z.int32(), [-(2 ** 31)]],
  ["uint32", () => z.uint32(), [2 ** 32 - 1]],
  ["float32", () => z.float32(), [1.5]],
  ["float64", () => z.float64(), [1e300]],
  ["string", () => z.string(), ["", 'a "b"\n語']],
  ["string, length", () => z.string().min(2).max(4), ["ab"]],
  ["string, regex", () => z.string().regex(/^\w+-\d{2}$/), ["ab-12"]],
  ["string, lookaround", () => z.string().regex(/^(?=.*\d)(?!.*(.)\1).{4,}(?<!-)$/), ["abc1"]],
  ["string, Unicode class", () => z.string().regex(/^\p{Lu}\p{Ll}+$/u), ["Émile"]],
  ["string, affixes", () => z.string().startsWith("a.").includes("(").endsWith("$"), ["a.($"]],
  ["string, lowercase", () => z.string().lowercase(), ["ab"]],
  ["string, uppercase", () => z.string().uppercase(), ["AB"]],
  ["stringFormat", () => z.stringFormat("sku", /^[A-Z]{2}\d$/), ["AB1"]],
  ["stringbool", () => z.stringbool(), ["yes"]],
  ["templateLiteral", () => z.templateLiteral([z.int(), z.enum(["px", "em"])]), ["12px"]],
  ["email", () => z.email(), ["ada@example.com", "first.o'last+tag@mail.example.org"]],
  ["email, HTML", () => z.email({ pattern: z.regexes.html5Email }), ["ada@example.com"]],
  ["email, RFC 5322", () => z.email({ pattern: z.regexes.rfc5322Email }), ["ada@example.com"]],
  ["email, Unicode", () => z.email({ pattern: z.regexes.unicodeEmail }), ["ada@example.com"]],
  ["guid", () => z.guid(), [uuidOf(0)]],
  ["uuid", () => z.uuid(), [uuidOf(1)]],
  ["uuidv4", () => z.uuidv4(), [uuidOf(4)]],
  ["uuidv6", () => z.uuidv6(), [uuidOf(6)]],
  ["uuidv7", () => z.uuidv7(), [uuidOf(7)]],
  ["url", () => z.url(), ["https://example.com/a?b=c#d", "urn:isbn:0451450523"]],
  ["url, not ASCII", () => z.url(), ["https://bücher.example/ä"]],
  ["httpUrl", () => z.httpUrl(), ["https://example.com/"]],
  ["hostname", () => z.hostname(), ["a-b.example"]],
  ["emoji", () => z.emoji(), ["🦀"]],
  ["base64", () => z.base64(), ["YWI="]],
  ["base64url", () => z.base64url(), ["Pz8_"]],
  ["hex", () => z.hex(), ["c0ffee"]],
  ["hash", () => z.hash("md5"), ["d41d8cd98f00b204e9800998ecf8427e"]],
  ["jwt", () => z.jwt(), [JWT]],
  ["nanoid", () => z.nanoid(), ["V1StGXR8_Z5jdHi6B-myT"]],
  ["cuid", () => z.cuid(), ["cjld2cjxh0000qzrmn831i7rn"]],
  ["cuid2", () => z.cuid2(), ["tz4a98xxat96iws9zmbrgj3a"]],
  ["ulid", () => z.ulid(), ["01ARZ3NDEKTSV4RRFFQ69G5FAV"]],
  ["xid", () => z.xid(), ["9m4e2mr0ui3e8a215n4g"]],
  ["ksuid", () => z.ksuid(), ["0ujtsYcgvSTl8PAuAdqWYSMnLOv"]],
  ["ipv4", () => z.ipv4(), ["192.0.2.1"]],
  ["ipv6", () => z.ipv6(), ["2001:db8::1"]],
  ["cidrv4", () => z.cidrv4(), ["192.0.2.0/24"]],
  ["cidrv6", () => z.cidrv6(), ["2001:db8::/32"]],
  ["mac", () => z.mac(), ["00:1A:2B:3C:4D:5E"]],
  ["e164", () => z.e164(), ["+4722334455"]],
  ["creditCard", () => z.creditCard(), ["4242424242424242"]],
  ["currencyCode", () => z.currencyCode(), ["NOK"]],
  ["iban", () => z.iban(), ["GB82WEST12345698765432"]],
  ["iso, date", () => z.iso.date(), ["2024-02-29"]],
  ["iso, time", () => z.iso.time(), ["09:30", "09:30:00", "09:30:00.125"]],
  ["iso, datetime", () => z.iso.datetime(), ["2001-03-14T09:30:00Z"]],
  ["iso, offset", () => z.iso.datetime({ offset: true }), ["2001-03-14T09:30:00.125+01:00"]],
  ["iso, local", () => z.iso.datetime({ local: true }), ["2001-03-14T09:30:00"]],
  ["iso, minutes", () => z.iso.datetime({ precision: -1 }), ["2001-03-14T09:30Z"]],
  ["iso, duration", () => z.iso.duration(), ["P3DT4H", "P2W", "PT1H5S"]],
  ["iso, fractional duration", () => z.iso.duration(), ["PT1.5S"]],
  ["file", () => z.file(), []],
  ["literal", () => z.literal(["a", 1, true, null]), ["a", 1, null]],
  ["enum", () => z.enum(["red", "green"]), ["red"]],
  ["nativeEnum", () => z.nativeEnum({ Low: 1, High: 2 }), [2]],
  ["keyof", () => z.keyof(cat), ["kind"]],
  ["array", () => z.array(z.int()).min(1).max(3), [[1, 1]]],
  ["tuple", () => z.tuple([z.int(), z.string()]), [[1, "a"]]],
  ["tuple, rest", () => z.tuple([z.string()], z.int()), [["a"], ["a", 1, 2]]],
  ["tuple, optional", () => z.tuple([z.string(), z.int().optional()]), [["a"], ["a", 1]]],
  ["object", () => z.object({ $top: z.int() }), [{ $top: 1 }]],
  ["object, catchall", () => z.object({ a: z.int() }).catchall(z.string()), [{ a: 1, b: "c" }]],
  ["strictObject", () => z.strictObject({ a: z.int() }), [{ a: 1 }]],
  ["looseObject", () => z.looseObject({ a: z.int() }), [{ a: 1, b: [2] }]],
  ["record", () => z.record(z.string(), z.int()), [{}, { a: 1 }]],
  ["record, enum keys", () => z.record(z.enum(["a", "b"]), z.int()), [{ a: 1, b: 2 }]],
  ["record, email keys", () => z.record(z.email(), z.int()), [{ "ada@example.com": 1 }]],
  ["partialRecord", () => z.partialRecord(z.enum(["a", "b"]), z.int()), [{ a: 1 }]],
  ["looseRecord", () => z.looseRecord(z.string().regex(/^(?!b)/), z.int()), [{ a: 1 }]],
  ["union", () => z.union([z.int(), z.string(), z.array(z.int())]), [1, "1", []]],
  ["xor", () => z.xor([z.int(), z.string()]), [1, "1"]],
  ["discriminatedUnion", () => z.discriminatedUnion("kind", [cat, dog]), [{ kind: "dog" }]],
  ["intersection", () => z.intersection(cat, z.object({ a: z.int() })), [{ kind: "cat", lives: 9, a: 1 }]],
  ["lazy", () => tree, [{ label: "a", children: [{ label: "b", children: [{ label: "c" }] }] }]],
  ["optional", () => z.object({ a: z.optional(z.int()) }), [{}, { a: 1 }]],
  ["exactOptional", () => z.object({ a: z.exactOptional(z.int()) }), [{}]],
  ["nonoptional", () => z.nonoptional(z.int().optional()), [1]],
  ["nullable", () => z.nullable(z.int()), [null, 1]],
  ["nullish", () => z.object({ a: z.nullish(z.int()) }), [{}, { a: null }]],
  ["default", () => z.int().default(3), [1]],
  ["prefault", () => z.prefault(z.int(), 3), [1]],
  ["catch", () => z.catch(z.int(), 3), [1]],
  ["readonly", () => z.readonly(z.array(z.int())), [[1]]],
  ["pipe", () => z.pipe(z.string(), z.string()), ["a"]],
  ["codec", () => z.codec(z.string(), z.string(), { decode: String, encode: String }), ["a"]],
  ["preprocess", () => z.preprocess((value) => value, z.int()), [1]],
  ["success", () => z.success(z.boolean()), [true]],
  ["coerce", () => z.coerce.number(), [1]],
];

// A model is told to write the first, so Zod must take it. The others are just outside a type.
const NEAR_MISSES = [
  "PT1H0M5S", "2023-02-29", "09:30:00Z", "25:00", "P", "192.0.2.256", "a..b@example.com", "abb1",
  "-a.example", { kind: "bird" }, { c: 1 }, [1, 2, 3, 4], 11, 2 ** 32,
];

const types = [];
for (const [name, make, values] of CASES) {
  if (!(name.split(",")[0] in z)) {
    continue;
  }
  const type = z.object({ x: make() });
  for (const x of values) {
    type.parse({ x });
  }
  types.push({ name, type, values });
}

const allValues = [...types.flatMap(({ values }) => values), ...NEAR_MISSES];
const probes = [...new Map(allValues.map((value) => [JSON.stringify(value), value])).values()];
for (const { name, type, values } of types) {
  const refused = probes.filter((x) => !type.safeParse({ x }).success);
  // MCP's SDK asks for draft 7, and other callers get 2020-12.
  for (const target of /** @type {const} */ (["draft-2020-12", "draft-7"])) {
    const schema = z.toJSONSchema(type, { io: "input", target });
    console.log(JSON.stringify({ name, schema, written: values, refused }));
  }
}
