import type { Command } from "commander";
import ts from "typescript";
import { z } from "zod";

/** A command's arguments, an object's fields or a type's members, as `name!:value|value`. */
type Fields = Map<string, { required: boolean; accepts: string[] }>;

/** By subject, such as `command users add` or `mutation chat.send`. */
export type Surface = Map<string, Fields>;

const optional = (...accepts: string[]) => ({ required: false, accepts });

/** Each alternative of a JSON Schema. */
const branchesOf = (schema) => (schema.anyOf ?? schema.oneOf)?.flatMap(branchesOf) ?? [schema];

const valuesOf = (schema): string[] =>
  branchesOf(schema).flatMap((branch) => {
    const literals = "const" in branch ? [branch.const] : branch.enum;
    return literals?.map((literal) => JSON.stringify(literal)) ?? branch.type ?? "any";
  });

function addSchema(surface: Surface, subject: string, schema): void {
  for (const branch of branchesOf(schema)) {
    const { properties = {}, required = [], items, additionalProperties: values } = branch;
    const [, tag] = Object.entries(properties).find(([, field]) => "const" in field) ?? [];
    const name = tag && branch !== schema ? `${subject}(${tag.const})` : subject;
    const children = {
      ...properties,
      ...(items && { "[]": items }),
      ...(values && { "*": values }),
    };
    for (const [key, child] of Object.entries(children)) {
      if (!surface.has(name)) surface.set(name, new Map());
      surface.get(name).set(key, { required: required.includes(key), accepts: valuesOf(child) });
      addSchema(surface, `${name}.${key}`, child);
    }
  }
}

function addCommand(surface: Surface, subject: string, command: Command): void {
  const fields: Fields = new Map();
  const choices = ({ argChoices }) => valuesOf({ enum: argChoices, type: "string" });
  for (const [i, argument] of command.registeredArguments.entries()) {
    fields.set(`$${i + 1}`, { required: argument.required, accepts: choices(argument) });
  }
  for (const option of command.options) {
    const accepts = option.required || option.optional ? choices(option) : ["flag"];
    for (const flag of [option.short, option.long].filter(Boolean)) {
      fields.set(flag, { required: option.mandatory, accepts });
    }
  }
  surface.set(subject, fields);
  for (const child of command.commands) {
    for (const name of [child.name(), ...child.aliases()]) {
      addCommand(surface, `${subject} ${name}`, child);
    }
  }
}

/** The types that a module exports, with the names of their members. */
function addTypes(surface: Surface, subject: string, file: string): void {
  const program = ts.createProgram([file], { noLib: true, noResolve: true, types: [] });
  const checker = program.getTypeChecker();
  const module = checker.getSymbolAtLocation(program.getSourceFile(file));
  for (const { name, members = new Map() } of checker.getExportsOfModule(module)) {
    surface.set(`${subject} ${name}`, new Map([...members.keys()].map((key) => [key, optional()])));
  }
}

/** What a checkout offers to scripts, configuration files, API clients and plugins. */
export async function surfaceOf(root: string): Promise<Surface> {
  const { createProgram } = await import(`${root}/server/cli/program.ts`);
  const { configJsonSchema } = await import(`${root}/server/config/json-schema.ts`);
  const { appRouter } = await import(`${root}/server/trpc/router.ts`);
  const { bin, exports } = JSON.parse(ts.sys.readFile(`${root}/package.json`));
  const surface: Surface = new Map();

  for (const name of Object.keys(bin)) addCommand(surface, `command ${name}`, createProgram());
  addSchema(surface, "config $", configJsonSchema());
  for (const [path, { _def }] of Object.entries(appRouter._def.procedures)) {
    const subject = `${_def.type} ${path}`;
    surface.set(subject, new Map());
    for (const input of _def.inputs) {
      addSchema(surface, subject, z.toJSONSchema(input, { io: "input", unrepresentable: "any" }));
    }
  }
  for (const [path, { types }] of Object.entries(exports)) {
    surface.set(`export ${path}`, new Map());
    const source = types?.replace("./dist/types", `${root}/server`).replace(".d.ts", ".ts");
    if (source) addTypes(surface, `export ${path}`, source);
  }
  return surface;
}

/** Reads lines such as `mutation sessions.fork = key!:string entryId:string`. */
export function parseSurface(text: string): Surface {
  const parseField = (field: string) => {
    const [, name, required, accepts] = /^([^!:]+)(!)?(?::(.+))?$/.exec(field);
    return [name, { required: Boolean(required), accepts: accepts?.split("|") ?? [] }];
  };
  const lines = text.split("\n").filter((line) => line && !line.startsWith("#"));
  return new Map(
    lines
      .map((line) => line.split(" = "))
      .map(([subject, fields]) => [subject, new Map(fields?.split(" ").map(parseField))]),
  );
}

/** Ways of saying that a value is accepted. */
function covering(value: string): string[] {
  const wider = { integer: "number", true: "boolean", false: "boolean" };
  return [value, "any", value.startsWith('"') ? "string" : wider[value]];
}

/** What worked with the released surface, and would not with the current one. */
export function breaks(released: Surface, current: Surface): string[] {
  return [...released].flatMap(([subject, before]) => {
    const now = current.get(subject);
    if (!now) return `${subject} is gone`;
    const lost = [...before].flatMap(([name, { accepts }]) => {
      if (!now.has(name)) return `${subject} lost ${name}`;
      return accepts
        .filter((value) => !covering(value).some((each) => now.get(name).accepts.includes(each)))
        .map((value) => `${subject} refuses ${value} for ${name}`);
    });
    const demanded = [...now]
      .filter(([name, { required }]) => required && !before.get(name)?.required)
      .map(([name]) => `${subject} requires ${name}`);
    return [...lost, ...demanded];
  });
}
