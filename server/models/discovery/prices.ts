import type { ModelPrice } from "@pydantic/genai-prices";
import type { Price } from "../../config/models";
import type { ListedModel } from "./listing";

/** Of a price that rises for long requests, the lowest. */
const baseOf = (price: ModelPrice[string]): number | undefined =>
  typeof price === "object" ? price.base : price;

function toPrice(prices: ModelPrice): Price | undefined {
  const [input, output] = [baseOf(prices.input_mtok), baseOf(prices.output_mtok)];
  if (input === undefined || output === undefined) return undefined;
  const [cacheRead, cacheWrite] = [baseOf(prices.cache_read_mtok), baseOf(prices.cache_write_mtok)];
  return { input, output, cacheRead, cacheWrite };
}

/**
 * Fills gaps from the price list that comes with Tacet. The provider is recognised by its address
 * or its name, never by a model's id: the same model costs nothing on one's own machine.
 */
export async function withListPrices(
  provider: { id: string; baseUrl?: string },
  models: ListedModel[],
): Promise<ListedModel[]> {
  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
  const providerId = findProvider({ providerApiUrl: provider.baseUrl })?.id ?? provider.id;
  // The package also takes "my-mistral" for Mistral.
  if (findProvider({ providerId })?.id !== providerId) return models;
  return models.map((model) => {
    const known = calcPrice({}, model.id, { providerId });
    if (!known) return model;
    const { contextWindow = known.model.context_window, cost = toPrice(known.model_price) } = model;
    return { ...model, contextWindow, cost };
  });
}
