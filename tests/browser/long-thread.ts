import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { PROGRAM } from "../support/gateway-process";
import { assistant, jsonl, user } from "../support/openclaw";
import type { Site } from "./site";

/** Imports a thread of "Question 1", "Answer 1" and so on, of uneven heights. Returns its key. */
export async function importLongThread(site: Site, owner: string, messages: number) {
  const turn = (n: number) => [
    user(`Question ${n}`),
    assistant(`Answer ${n}\n\n${"- A point with **some** weight to it.\n".repeat(n % 7)}`),
  ];
  const entries = Array.from({ length: messages / 2 }, (_, i) => turn(i + 1)).flat();
  const file = path.join(site.root, `${messages}.jsonl`);
  fs.writeFileSync(file, jsonl(randomUUID(), entries));
  const args = [PROGRAM, "import", file, "--owner", owner, "--json"];
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    env: { TACET_STATE_DIR: site.dir },
  });
  return JSON.parse(stdout).sessions[0].key as string;
}
