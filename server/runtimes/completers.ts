import type { Model } from "../models/catalog";
import type { Completer } from "../models/request";

/** For requests outside a conversation, such as summaries, which any runtime's model can be given. */
export const byRuntime = (completers: Record<Model["runtime"], Completer>): Completer => ({
  complete: (model, request, options) =>
    completers[model.runtime].complete(model, request, options),
});
