import { isEqual, isPlainObject, mapValues, omit, pick } from "es-toolkit";

type Schema = Record<string, unknown>;

const COMBINERS = ["anyOf", "oneOf", "allOf"];
/** OpenAI rejects these at the top of a tool's schema, and Anthropic the first three. */
const NOT_AT_THE_TOP = [...COMBINERS, "enum", "const", "not", "$ref"];
const MOST_DEPTH = 8;

const asSchema = (value: unknown): Schema => (isPlainObject(value) ? value : {});
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Follows a reference to one of the schema's own definitions. */
function resolve(value: unknown, root: Schema): Schema {
  const schema = asSchema(value);
  const [, section = "", name = ""] =
    /^#\/(\$defs|definitions)\/([^/]+)$/.exec(String(schema.$ref)) ?? [];
  return { ...asSchema(asSchema(root[section])[name]), ...schema };
}

/** The properties of a schema and of all its alternatives. Ones that differ become a choice. */
function propertiesOf(schema: Schema, root: Schema, depth = 0): Schema {
  const merged = { ...asSchema(schema.properties) };
  const branches = depth < MOST_DEPTH ? COMBINERS.flatMap((word) => listOf(schema[word])) : [];
  for (const branch of branches) {
    for (const [name, property] of Object.entries(
      propertiesOf(resolve(branch, root), root, depth + 1),
    )) {
      const isNew = !Object.hasOwn(merged, name) || isEqual(merged[name], property);
      merged[name] = isNew ? property : { anyOf: [merged[name], property] };
    }
  }
  return merged;
}

/** A tool's schema as one plain object. The tool itself still checks which arguments go together. */
export function objectSchema(parameters: object): Schema {
  const root = asSchema(parameters);
  const schema = resolve(root, root);
  const required = [schema, ...listOf(schema.allOf).map((part) => resolve(part, root))].flatMap(
    (each) => listOf(each.required),
  );
  return {
    ...omit(schema, [...NOT_AT_THE_TOP, "required"]),
    type: "object",
    properties: propertiesOf(schema, root),
    ...(required.length > 0 && { required: [...new Set(required)] }),
  };
}

/** Only the keywords that every server knows. Of a choice, the first alternative stays. */
export function plainSchema(value: unknown, root = asSchema(value), depth = 0): Schema {
  const given = resolve(value, root);
  const [choice] = COMBINERS.flatMap((word) => listOf(given[word]));
  const schema = { ...resolve(choice, root), ...given };
  const type =
    [schema.type].flat().find((each) => each && each !== "null") ??
    (schema.properties ? "object" : "string");
  const plain = { ...pick(schema, ["description", "enum"]), type };
  const inner = (each: unknown): Schema =>
    depth < MOST_DEPTH ? plainSchema(each, root, depth + 1) : { type: "string" };
  if (type === "array") return { ...plain, items: inner(schema.items) };
  if (type !== "object") return plain;
  return {
    ...plain,
    properties: mapValues(asSchema(schema.properties), inner),
    ...pick(schema, ["required"]),
  };
}
