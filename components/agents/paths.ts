export const MAIN_AGENT = "main";

export const agentPath = (id: string): string => `/agents/${id}`;

/** The New thread screen, with the agent chosen. */
export const startPath = (id: string): string => `/?agent=${id}`;
