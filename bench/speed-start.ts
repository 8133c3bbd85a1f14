import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { PROGRAM } from "../tests/support/gateway-process";
import { install } from "../tests/support/installation";
import { median, sample, timed } from "./measure";

const SESSIONS = 400;
const RUNS = 5;

const seconds = (times: number[]): string => `${(median(times) / 1000).toFixed(2)} s`;

/** What waits for a new process: the first reply, and a command. */
export async function measureStart(): Promise<void> {
  const site = await install();
  const [, person] = site.people;
  const keyOf = (number: number) => `agent:main:dashboard:${number}`;
  const fields = { agentId: "main", kind: "dashboard", ownerId: person.id } as const;
  const list = async () => {
    const env = { TACET_STATE_DIR: site.state.dir };
    const args = [PROGRAM, "sessions", "--json"];
    const { stdout } = await promisify(execFile)(process.execPath, args, { env });
    if (!stdout.includes(keyOf(SESSIONS - 1))) throw new Error(`Nothing was listed: ${stdout}`);
  };

  try {
    await site.withStore(({ sessions }) =>
      sample(SESSIONS, (number) => sessions.create({ ...fields, key: keyOf(number) }, Date.now())),
    );
    const [starts, listings] = [[], []];
    for (let run = 0; run < RUNS; run++) {
      let gateway;
      const firstReply = async () => {
        gateway = await site.start();
        const { status, error } = await person.say(keyOf(run), "Hi");
        if (status !== "ok") throw new Error(error);
      };
      starts.push(await timed(firstReply));
      listings.push(await timed(list));
      await gateway.stop();
    }
    console.log(`Start to first reply: ${seconds(starts)}.`);
    console.log(
      `sessions --json: ${seconds(listings)} with a gateway running, ${seconds(await sample(RUNS, list))} without.`,
    );
  } finally {
    await site.remove();
  }
}
