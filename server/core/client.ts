import type { ToolCallBlock, ToolResultMessage } from "./messages";
import type { Effort } from "./session";

export interface ClientTool {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: object;
  strict?: boolean;
}

/** Under the names that OpenAI's API and Ollama's share. */
export interface Sampling {
  temperature?: number;
  top_p?: number;
  frequency_penalty?: number;
  presence_penalty?: number;
  seed?: number;
  stop?: string[];
}

/** The answer is JSON: any object, or a value that fits `schema`. */
export interface JsonFormat {
  name?: string;
  description?: string;
  schema?: object;
  strict?: boolean;
}

/** What a person or a client chooses for one request. */
export interface ModelSettings {
  /** How hard to reason. It counts where the model has it. */
  effort?: Effort;
  sampling?: Sampling;
  json?: JsonFormat;
  /** The model must call one of the tools that it is offered. */
  mustCall?: boolean;
}

/** The result of a tool that the client ran. */
export type ClientResult = Pick<ToolResultMessage, "toolCallId" | "content">;

/** What an API client asks of one run, beside its message. */
export interface ClientOptions extends Omit<ModelSettings, "mustCall"> {
  /** The client runs these itself, so a call of one ends the turn. */
  tools?: ClientTool[];
  toolChoice?: "none" | "required" | { name: string };
  oneCallAtATime?: boolean;
  maxTokens?: number;

  /** For the calls that ended the turn before. */
  results?: ClientResult[];
}

export const isClientCall = (client: ClientOptions | null, { name }: ToolCallBlock): boolean =>
  client?.toolChoice !== "none" && Boolean(client?.tools?.some((tool) => tool.name === name));

export const forcesCall = ({ toolChoice = "none" }: ClientOptions): boolean =>
  toolChoice !== "none";
