const MB = 1024 * 1024;

export const LIMITS = {
  messageBytes: MB,
  fileBytes: 30 * MB,
  /** In characters, of the text that is read from one file. */
  fileTextLength: 32_000_000,
  scannedPages: 50,
  attachments: 10,
  /** In Base64, of the pictures in one request to a model. A message's ten always fit. */
  requestPictureBytes: 50 * MB,
  parserSeconds: 60,
  parserBytes: 1024 * MB,
  /** Files that are attached and not yet sent. */
  uploadMs: 60 * 60_000,
  uploadBytesPerPerson: 200 * MB,
  uploadBytes: 512 * MB,
  /** Of an export that is uploaded, and of as many as are held at one time. */
  importBytes: 5120 * MB,
  importsAtOnce: 4,
  /** A zip may unpack to this much, or to this many times its size if that is more. */
  importUnpackedBytes: 2048 * MB,
  importExpansion: 20,
  importZipFiles: 100_000,
  importConversations: 100_000,
  importConversationBytes: 100 * MB,
  /** Of any one list in a conversation, such as that of its messages, and of an uploaded transcript's blocks. */
  importListLength: 12_000,
  /** Of a transcript in JSONL, where a line holds its message's files. */
  importLines: 1_000_000,
  importLineBytes: 450 * MB,
  /** Of such a line, and of a file of settings in a zip. */
  importValues: 500_000,
  /** Of any one list in such a line, of a conversation's files and of an uploaded thread's transcripts. */
  importParts: 2000,
  /** In characters, of an uploaded transcript's entry without its files. */
  uploadEntryLength: 1.25 * MB,
  /** Past this many, a report names each further transcript once. */
  importProblems: 10_000,
  /** What a command in the sandbox is given, and what is kept of the files that it writes. */
  shellDirectoryBytes: 100 * MB,
  shellDirectoryFiles: 1000,
  shellWrittenBytes: 30 * MB,
  shellWrittenFiles: 20,
  shellNameLength: 255,
  /** In characters, of what a command prints. */
  shellOutputLength: 64_000,
  shellErrorLength: 2000,
  /** Of entries, in one page of history. It holds one entry however large that is. */
  historyBytes: 2 * MB,
  /** Of files, in one page of history. */
  filledBytes: 8 * MB,
  requestBytes: 20 * MB,
  /** Of a request from someone who is not signed in. */
  anonymousBytes: 64 * 1024,
  /** Of a request's body, and of a tool call's arguments. */
  jsonValues: 100_000,
  jsonDepth: 100,
  jsonEscapes: 4_000_000,
  /** Procedures that are called in one request. */
  batchCalls: 100,
  /** Once its answers are larger, the rest of its queries are refused. */
  batchBytes: 100 * MB,
  /** Of a key, id, name, path or password that has no closer limit. */
  fieldLength: 4096,
  /** In a chat completion: its messages, and the parts or tool calls of each. */
  apiMessages: 10_000,
  apiParts: 1000,
  apiImages: 100,
  stopSequences: 64,
  responseBytes: 64 * MB,
  unansweredBytes: 64 * MB,
  unreadBytes: 64 * MB,
  /** Event streams that are open at once. A tab of the Control UI has two. */
  streamsPerPerson: 100,
  streams: 30_000,
  /** In characters, of text, reasoning and tool arguments together. */
  replyLength: MB,
  replyToolCalls: 128,
  /** Tool calls in one turn of Codex or an ACP program. */
  programCalls: 1000,
  /** Of one line that Codex prints, which can hold a picture. */
  programLineLength: 20 * MB,
  /** OpenAI takes no more in one request. */
  tools: 128,
  /** MCP servers that one thread has switched off. */
  serversOff: 200,
  queryLength: 4096,
  addressLength: 4096,
  webSeconds: 30,
  /** Of a page or a document on the web. */
  pageBytes: 15 * MB,
  redirects: 5,
  hosts: 100,
  pageRows: 200,
  /** Messages that are forgotten together with another. */
  forgottenAlong: 50,
  labelLength: 200,
  /** Of a rating's comment, and of an admin's note. */
  remarkLength: 2000,
  reviewNotes: 100,
  ratingsListed: 1000,
  agents: 500,
  agentsPerMember: 20,
  agentFiles: 50,
  agentFileBytes: 200 * MB,
  instructionsLength: 20_000,
  holds: 1000,
  groups: 1000,
  groupMembers: 2000,
  groupNameLength: 128,
  /** Groups, and as many people, that one thing can be opened to. */
  grantees: 100,
} as const;
