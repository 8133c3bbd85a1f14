export interface Sizes {
  limit?: number;
  input?: number;
  output?: number;
}

/** In these patterns `#` is the number to read. The first pattern that matches decides. */
function reader(...sources: string[]): (words: string) => number | undefined {
  const number = String.raw`(?<![\w.-])(\d{1,9})(?!\w|\.\d)`;
  const patterns = sources.map((source) => new RegExp(source.replace("#", number)));
  return (words) => {
    const digits = patterns.map((pattern) => pattern.exec(words)?.[1]).find(Boolean);
    return digits === undefined ? undefined : Number(digits);
  };
}

const r = String.raw;
const IS = r`(?: is| of| was)?(?: only| just)? ?[:=(]? ?`;
/** A number that is said to be too big is the request's size, never the limit. */
const NOT_THE_SIZE = r`(?!(?: tokens)?\)? ?(?:exceed|is (?:long|great|larg|too)|[>+]|over\b|too\b))`;
export const OUTPUT_SETTING = r`max_?(?:new_?|output_?|completion_?)?tokens(?:_to_sample)?`;

// A bare "limit (123)" is left out on purpose: providers put their error codes there.
const windowLimit = reader(
  r`\d(?: tokens)?\)? ?> ?#(?! -)`,
  r`(?<!(?:current|your|requested) )(?:context[ _](?:length|window|size|limit)|n_ctx|max_(?:model|seq)_len|token limit)(?: limit| size)?(?: (?:of|for) (?:this|the) model)?${IS}#${NOT_THE_SIZE}`,
  r`max(?:imum)?(?:[ _](?:allowed|supported|number of|num|model|prompt|input|sequence|total|token))*[ _](?:length|tokens|limit)(?: allowed)?${IS}#${NOT_THE_SIZE}`,
  r`#(?:[ -]tokens?)? (?:max(?:imum)? )?(?:context (?:length|window|size)|token limit|limit\b)`,
  r`(?:limit|maximum)(?: for this model)? (?:is|of) #`,
  r`(?:limit|maximum|max(?: size)?)${IS}# tokens`,
  r`(?:tokens limit|supports up to) #`,
  r`(?:must be <=|cannot exceed|must not exceed|at most|(?:less|fewer) than) #`,
  r`\[\d, ?#\]`,
);

const promptSize = reader(
  r`# \+ \d+ >`,
  r`# (?:inputs?|prompt) tokens`,
  r`(?:resulted in|resolved to|contains?|(?:prompt|request|input) has|too long:|current length is|got[=:]) ?(?:at least |about )?#`,
  r`(?<!max(?:imum)?[ _])(?:input|prompt|n_keep)(?: tokens?)?(?: count| length)?${IS}(?:length )?#`,
);

const replySize = reader(
  r`\d \+ # >`,
  r`#(?: tokens)? (?:in|for) the (?:completion|output)`,
  r`# (?:output tokens|${OUTPUT_SETTING})`,
  r`${OUTPUT_SETTING}(?: is too large)?${IS}#`,
);

const totalSize = reader(r`requested (?:about |a total of )?#(?! output)`);

export function windowSizes(words: string): Sizes {
  const [total, output] = [totalSize(words), replySize(words)];
  const input = total && output !== undefined ? total - output : promptSize(words);
  const limit = windowLimit(words);
  const isSound = limit && limit !== input;
  return { limit: isSound ? limit : undefined, input, output };
}

const outputEnd = reader(r`# \(exclusive`);
const outputMaximum = reader(
  r`> ?#`,
  r`\[\d, ?#\]`,
  r`between \d and #`,
  r`(?:at most|or equal to|<=|up to|limit of|maximum(?: value)? (?:of|is)|max_model_len=(?:\w+=)?) ?#`,
  r`maximum (?:output|completion) tokens${IS}#`,
);

export function outputLimit(words: string): number | undefined {
  const end = outputEnd(words);
  return end ? end - 1 : outputMaximum(words);
}

const allowance = reader(r`limit:? #`);
const requested = reader(r`requested:? #`);

/** The per-minute token allowance, if this one request is larger, so that waiting cannot help. */
export function outgrownAllowance(words: string): number | undefined {
  const limit = allowance(words);
  const isOutgrown = limit && (requested(words) ?? 0) > limit;
  return isOutgrown && /tokens per min|\btpm\b/.test(words) ? limit : undefined;
}

const UNIT_MS = { ms: 1, mil: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Reads "try again in 9m38.5s" and "retry after 20 seconds". */
export function retryAfterMs(words: string): number | undefined {
  const span = /(?:again|retry|wait|resets?)(?: in| after| for)? (\d[^,;|]{0,30})/.exec(words)?.[1];
  const parts = [...(span ?? "").matchAll(/(\d+(?:\.\d+)?) ?(ms|mil|s|m|h)[a-z]* ?/gy)];
  if (parts.length === 0) return undefined;
  const lengths = parts.map(([, n, unit]) => Number(n) * UNIT_MS[unit as keyof typeof UNIT_MS]);
  return Math.ceil(lengths.reduce((sum, length) => sum + length));
}
