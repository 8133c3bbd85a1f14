import type { ModelForm } from "@/server/admin/models/listed-models";
import type { ListedModel } from "@/server/models/discovery/listing";

const NUMBERS = ["window", "maxTokens", "input", "output"] as const;
export type TextField = "id" | (typeof NUMBERS)[number];

/** A model as it is being typed. */
export interface ModelText extends Record<TextField, string> {
  /** Tells the rows apart while their ids change. */
  key: number;
  previousId: string | null;
  /** What the numbers were filled in from. It also has what the form has no field for. */
  source?: ListedModel;
}

let rows = 0;

const numbersOf = (model?: ListedModel) => ({
  window: String(model?.contextWindow ?? ""),
  maxTokens: String(model?.maxTokens ?? ""),
  input: String(model?.cost?.input ?? ""),
  output: String(model?.cost?.output ?? ""),
});

export const newModel = (source?: ListedModel): ModelText => ({
  key: rows++,
  id: source?.id ?? "",
  previousId: null,
  source,
  ...numbersOf(source),
});

export const savedModel = (model: ListedModel): ModelText => ({
  ...newModel(model),
  previousId: model.id,
});

/** Fills in what is known of the row's id, around what was typed. */
export function filledIn(row: ModelText, known: ListedModel): ModelText {
  // What was saved is kept, unless the id has changed and more is known of the new one.
  const saved = row.previousId === null ? undefined : row.source;
  const source = saved?.id === known.id ? { ...known, ...saved } : { ...saved, ...known };
  const [before, after] = [numbersOf(row.source), numbersOf(source)];
  const filled = { ...row, source };
  for (const field of NUMBERS) if (row[field] === before[field]) filled[field] = after[field];
  return filled;
}

export function fromText(row: ModelText): ModelForm {
  const { id, previousId, window, maxTokens, input, output, source } = row;
  return {
    id: id.trim(),
    previousId,
    contextWindow: window ? Number(window) : undefined,
    maxTokens: maxTokens ? Number(maxTokens) : null,
    cost:
      input && output
        ? { ...source?.cost, input: Number(input), output: Number(output) }
        : undefined,
    efforts: source?.efforts,
  };
}
