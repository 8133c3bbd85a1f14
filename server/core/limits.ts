const MB = 1024 * 1024;

export const LIMITS = {
  messageBytes: MB,
  requestBytes: 20 * MB,
  queryLength: 4096,
  pageRows: 200,
  labelLength: 200,
} as const;
