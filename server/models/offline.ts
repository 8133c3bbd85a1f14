import { OFFLINE_PROVIDER } from "../config/models";
import { type AssistantMessage, type Message, textBlock, textOf } from "../core/messages";
import { foldForSearch } from "../core/terms";
import { oneLine } from "../core/text";

const PASSAGES = 3;

const wordsOf = (text: string): Set<string> =>
  new Set(foldForSearch(text).match(/[\p{L}\p{N}]+/gu));

/** Rare words count for more than common ones, and of two equal passages the newer wins. */
function bestPassages(question: string, history: Message[]): string[] {
  const lines = history
    .filter((message) => message.role !== "assistant" || message.provider !== OFFLINE_PROVIDER)
    .flatMap((message) => textOf(message).split(/\n+|(?<=[.!?。])\s/));
  const passages = [...new Set(lines.reverse())].map((text) => ({ text, score: 0 }));
  const asked = wordsOf(question);
  const holders = new Map<string, typeof passages>([...asked].map((word) => [word, []]));
  for (const passage of passages) {
    for (const word of wordsOf(passage.text)) holders.get(word)?.push(passage);
  }
  for (const found of holders.values()) {
    for (const passage of found) passage.score += Math.log(1 + passages.length / found.length);
  }
  return passages
    .filter(({ text, score }) => score > 0 && text !== question)
    .sort((a, b) => b.score - a.score)
    .slice(0, PASSAGES)
    .map(({ text }) => oneLine(text, 400));
}

/** The stand-in for a first try without a key. It needs no network, and only quotes. */
export function answerOffline(messages: Message[]): AssistantMessage {
  const question = textOf(messages.at(-1) ?? { content: [] });
  const quotes = bestPassages(question, messages.slice(0, -1)).map((passage) => `> ${passage}`);
  const text =
    quotes.length > 0
      ? ["These passages of the conversation match best:", ...quotes].join("\n\n")
      : "Nothing earlier in this conversation matches that. I am not a language model: until one is connected, I can only quote what was said here.";
  const source = { provider: OFFLINE_PROVIDER, model: "offline" };
  return { role: "assistant", content: [textBlock(text)], ...source, stopReason: "stop" };
}
