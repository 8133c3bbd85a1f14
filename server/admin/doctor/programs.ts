import fs from "node:fs";
import path from "node:path";
import { attempt } from "es-toolkit";
import type { Environment } from "../../config/load";
import { programsOf } from "../../config/models";
import type { Config } from "../../config/schema";
import { type Finding, warning } from "./finding";

const isExecutable = (file: string): boolean =>
  attempt(() => fs.accessSync(file, fs.constants.X_OK))[0] === null;

/** A program starts in a workspace, so a relative path finds nothing. */
const isFound = (command: string, searchPath = ""): boolean =>
  command.includes(path.sep)
    ? path.isAbsolute(command) && isExecutable(command)
    : searchPath.split(path.delimiter).some((dir) => isExecutable(path.join(dir, command)));

export const checkPrograms = ({ models }: Config, env: Environment): Finding[] =>
  programsOf(models)
    .filter(({ settings }) => !isFound(settings.command, settings.env.PATH ?? env.PATH))
    .map(({ name, path, settings }) =>
      warning(
        "models.program_missing",
        `"${settings.command}" was not found, so ${name} cannot answer. Install it, or set ${path.join(".")}.command to its full path.`,
      ),
    );
