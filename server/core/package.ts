import { createRequire } from "node:module";
import path from "node:path";

const require = createRequire(import.meta.url);

/** The folder that holds package.json, whether this runs from source or from the bundle. */
export const PACKAGE_ROOT = path.dirname(require.resolve("tacet/package.json"));

export const VERSION = (require("tacet/package.json") as { version: string }).version;
