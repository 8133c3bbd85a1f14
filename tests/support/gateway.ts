import { onTestFinished } from "vitest";
import { type HarnessOptions, startHarness } from "./harness";

/** A gateway that is closed when the test ends. */
export async function testGateway(options?: HarnessOptions) {
  const harness = await startHarness(options);
  onTestFinished(() => harness.close());
  return harness;
}

/** A gateway with one member, who has one thread. */
export async function testThread(options: HarnessOptions & { incognito?: boolean } = {}) {
  const t = await testGateway(options);
  const ana = await t.person("ana");
  return { t, ana, key: await ana.thread({ incognito: options.incognito }) };
}

/** For `rejects.toMatchObject`. */
export const refusal = (code: string) => ({ data: { code } });
