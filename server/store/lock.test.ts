import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../../tests/support/folders";
import { tryLock } from "./lock";

test("the lock has one holder until it is freed", () => {
  const file = path.join(temporaryFolder(), "gateway.lock");
  const free = tryLock(file);
  expect(tryLock(file)).toBeNull();
  free!();
  tryLock(file)!();
});

test("the lock lasts as long as its process, garbage collection or not", async () => {
  const file = path.join(temporaryFolder(), "gateway.lock");
  const script = `const { tryLock } = await import("./server/store/lock.ts");
    tryLock(process.argv[1]);
    setImmediate(() => { gc(); setImmediate(() => console.log("held")); });
    process.stdin.resume();`;
  const holder = spawn(process.execPath, [
    "--expose-gc",
    "--import=tsx",
    "--input-type=module",
    "-e",
    script,
    file,
  ]);
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, "data");
  expect(tryLock(file)).toBeNull();

  holder.kill("SIGKILL");
  await once(holder, "exit");
  tryLock(file)!();
});
