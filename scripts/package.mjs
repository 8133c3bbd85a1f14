// What the package holds besides the server and the pages.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { node } from "./process.mjs";

const TYPES = "dist/types";

/** npm also prepares a checkout after installing its packages there, when nothing is to be packed. */
export const isOwnInstall = () =>
  ["ci", "install"].includes(process.env.npm_command) && process.env.INIT_CWD === process.cwd();

export function writeSchema() {
  const schema = execFileSync(process.execPath, ["dist/main.js", "schema"]);
  fs.writeFileSync("dist/tacet.schema.json", schema);
}

export async function writeTypes() {
  fs.rmSync(TYPES, { recursive: true, force: true });
  await node(["node_modules/typescript/bin/tsc", "-p", "scripts/tsconfig.types.json"]);
  // A project that resolves modules as Node does needs the extensions.
  for (const name of fs.readdirSync(TYPES, { recursive: true })) {
    if (!name.endsWith(".d.ts")) continue;
    const text = fs.readFileSync(`${TYPES}/${name}`, "utf8");
    const relative = /(from |import\()(["'])(\.\.?\/[\w./-]+?)(?:\.[jt]s)?\2/g;
    fs.writeFileSync(`${TYPES}/${name}`, text.replace(relative, "$1$2$3.js$2"));
  }
}
