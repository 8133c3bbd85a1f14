import { isPlainObject, mapValues, omit, pick, uniqBy } from "es-toolkit";

type Schema = Record<string, unknown>;

const COMBINERS = ["anyOf", "oneOf", "allOf"];
/** OpenAI rejects these at the top of a tool's schema, and Anthropic the first three. */
const NOT_AT_THE_TOP = [...COMBINERS, "enum", "const", "not", "$ref"];
const MOST_DEPTH = 8;
/** Written out, definitions that name each other would grow without bound. */
const MOST_GROWTH = 8;

const asSchema = (value: unknown): Schema => (isPlainObject(value) ? value : {});
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Follows a reference to one of the schema's own definitions. */
function resolve(value: unknown, root: Schema): Schema {
  const schema = asSchema(value);
  const [, section = "", name = ""] =
    /^#\/(\$defs|definitions)\/([^/]+)$/.exec(String(schema.$ref)) ?? [];
  return { ...asSchema(asSchema(root[section])[name]), ...schema };
}

/** The schema and all its alternatives. A definition counts once, however often it is named. */
function* branchesOf(schema: Schema, root: Schema, seen = new Set(), depth = 0): Generator<Schema> {
  yield schema;
  for (const branch of depth < MOST_DEPTH
    ? COMBINERS.flatMap((word) => listOf(schema[word]))
    : []) {
    const { $ref = branch } = asSchema(branch);
    if (!seen.has($ref)) yield* branchesOf(resolve(branch, root), root, seen.add($ref), depth + 1);
  }
}

/** The properties of all the alternatives. Ones that differ become a choice. */
function propertiesOf(schema: Schema, root: Schema): Schema {
  const byName = new Map<string, unknown[]>();
  for (const { properties } of branchesOf(schema, root)) {
    for (const [name, property] of Object.entries(asSchema(properties))) {
      if (!byName.get(name)?.push(property)) byName.set(name, [property]);
    }
  }
  const merged = [...byName].map(([name, given]): [string, unknown] => {
    const anyOf = given.length > 1 ? uniqBy(given, (each) => JSON.stringify(each)) : given;
    return [name, anyOf.length > 1 ? { anyOf } : anyOf[0]];
  });
  return Object.fromEntries(merged);
}

/** A tool's schema as one plain object. The tool itself still checks which arguments go together. */
export function objectSchema(parameters: object): Schema {
  const root = asSchema(parameters);
  const schema = resolve(root, root);
  const parts = uniqBy(listOf(schema.allOf), (part) => asSchema(part).$ref ?? part);
  const required = [schema, ...parts.map((part) => resolve(part, root))].flatMap((each) =>
    listOf(each.required),
  );
  return {
    ...omit(schema, [...NOT_AT_THE_TOP, "required"]),
    type: "object",
    properties: propertiesOf(schema, root),
    ...(required.length > 0 && { required: [...new Set(required)] }),
  };
}

/** Only the keywords that every server knows. Of a choice, the first alternative stays. */
export function plainSchema(parameters: unknown): Schema {
  const root = asSchema(parameters);
  let room = MOST_GROWTH * JSON.stringify(root).length;

  function expand(value: unknown): Schema {
    const schema = asSchema(value);
    if (schema.$ref === undefined || room < 0) return schema;
    const resolved = resolve(schema, root);
    room -= JSON.stringify(resolved).length;
    return resolved;
  }

  function simplify(value: unknown, depth: number): Schema {
    const given = expand(value);
    const [choice] = COMBINERS.flatMap((word) => listOf(given[word]));
    const schema = { ...expand(choice), ...given };
    const type =
      [schema.type].flat().find((each) => each && each !== "null") ??
      (schema.properties ? "object" : "string");
    const plain = { ...pick(schema, ["description", "enum"]), type };
    const inner = (each: unknown): Schema =>
      depth < MOST_DEPTH ? simplify(each, depth + 1) : { type: "string" };
    if (type === "array") return { ...plain, items: inner(schema.items) };
    if (type !== "object") return plain;
    return {
      ...plain,
      properties: mapValues(asSchema(schema.properties), inner),
      ...pick(schema, ["required"]),
    };
  }
  return simplify(root, 0);
}
