import { expect, test } from "vitest";
import { userMessage } from "../../../server/core/messages";
import { testThread } from "../../support/gateway";
import { assistantMessage, exchanges, lastTurnRequest, seed } from "../../support/long-chat";

const REQUESTS = [
  "From now on never touch the footer",
  "Bitte antworte ab jetzt immer in Stichpunkten",
  "今後はフッターを絶対に変更しないでください",
  "لا تغيّر تذييل الصفحة أبدًا",
];
const answered = (texts) =>
  texts.flatMap((text) => [userMessage(text), assistantMessage("The model's own aside.")]);

test.each([false, true])(
  "people's short messages outlast forgetful summaries, and chatter goes first (incognito: %s)",
  async (incognito) => {
    const { t, ana, key } = await testThread({ incognito, window: 16_000 });
    await seed(t, key, answered(REQUESTS));
    for (let round = 0; round < 5; round++) {
      const chatter = Array.from(
        { length: 60 },
        (_, i) => `Thanks, now please do the next one, number ${round * 60 + i}`,
      );
      await seed(t, key, [...answered(chatter), ...exchanges(4, 600)]);
      await ana.say(key, "/compact");
    }
    await ana.say(key, "What did I ask?");

    const { text } = lastTurnRequest(t);
    expect((await ana.row(key)).compactionCount).toBe(5);
    expect(REQUESTS.filter((request) => text.includes(request))).toEqual(REQUESTS);
    expect(text.split("the next one").length).toBeLessThan(150);
    expect(text).not.toContain("own aside");
  },
);
