import type { Price } from "../../config/models";
import type { Effort } from "../../core/session";
import type { ListedModel } from "../../models/discovery/listing";

/** A model as the form describes it. Of the fields that take null, one that is left out is kept. */
export interface ModelForm {
  id: string;
  /** The id that it was saved under, or null for a new model. */
  previousId?: string | null;
  contextWindow?: number;
  maxTokens?: number | null;
  cost?: Price;
  efforts?: Effort[] | null;
}

/** From old ids to new. Without `previousId`, a new id replaces the one that stood in its place. */
export function renamesOf(listed: ModelForm[], written: ListedModel[]): Map<string, string> {
  const has = (models: { id: string }[], id: string): boolean =>
    models.some((model) => model.id === id);
  return new Map(
    listed.flatMap(({ id, previousId }, i) => {
      const old = previousId === undefined && !has(written, id) ? written[i]?.id : previousId;
      return old && has(written, old) && !has(listed, old) ? [[old, id]] : [];
    }),
  );
}

/** Settings that the form does not show, such as a model's `params`, are kept. */
export function mergeModels(listed: ModelForm[], written: ListedModel[] = []): unknown {
  const renames = renamesOf(listed, written);
  const merged = listed.map(({ id, contextWindow, cost, ...optional }) => {
    const same = written.find((model) => model.id === id);
    const before = same ?? written.find((model) => renames.get(model.id) === id);
    const { maxTokens = before?.maxTokens, efforts = before?.efforts } = optional;
    return {
      ...before,
      id,
      contextWindow,
      maxTokens: maxTokens ?? undefined,
      cost: cost && { ...same?.cost, ...cost },
      efforts: efforts ?? undefined,
    };
  });
  return JSON.parse(JSON.stringify(merged));
}
