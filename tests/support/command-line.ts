import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { temporaryFolder } from "./folders";
import { PROGRAM, startGatewayProcess } from "./gateway-process";

/** The built program, on a state directory of its own that starts with these files. */
export function commandLine(files: Record<string, string> = {}) {
  const dir = temporaryFolder(files);

  function launch(...args: string[]) {
    const env = { PATH: process.env.PATH, TACET_STATE_DIR: dir };
    const child = spawn(process.execPath, [PROGRAM, ...args], { env });
    const exited = once(child, "exit").then(([code]) => code as number | null);
    const kill = () => (child.kill("SIGKILL"), exited);
    onTestFinished(async () => void (await kill()));
    return { child, exited, kill };
  }

  async function run(args: string[], input = "") {
    const { child, exited } = launch(...args);
    child.stdin.on("error", () => undefined).end(input);
    const [stdout, stderr, code] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      exited,
    ]);
    return { stdout, stderr, code };
  }

  /** What a command that must succeed prints. */
  async function output(args: string[], input?: string) {
    const { stdout, stderr, code } = await run(args, input);
    expect(code, stderr + stdout).toBe(0);
    return stdout.trim();
  }

  async function start() {
    const gateway = await startGatewayProcess(dir);
    onTestFinished(() => gateway.stop());
    return gateway;
  }

  /** Adds an account, and returns a token of its. */
  async function addUser(username: string, role: string) {
    await output(["users", "add", username, "--role", role, "--password-stdin"], "a long password");
    return output(["tokens", "create", "--user", username]);
  }

  const json = async (...args: string[]) => JSON.parse(await output([...args, "--json"]));
  return { dir, launch, run, output, json, start, addUser };
}
