import type { Message } from "../core/messages";

export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: object;
}

/** The part of a request that does not depend on the conversation. */
export interface Preamble {
  /** The system prompt, in the parts that `/context list` names. */
  parts: { name: string; text: string }[];
  tools: ToolSpec[];
}

export interface ModelRequest {
  system: string;
  tools: ToolSpec[];
  messages: Message[];
  maxTokens: number;
}

export const systemPromptOf = ({ parts }: Preamble): string =>
  parts.map((part) => part.text).join("\n\n");
