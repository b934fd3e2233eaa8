import { calcPrice } from '@pydantic/genai-prices';
import type { Price, PriceList } from '../../core/trends/figures.js';

/** Few enough for the base rate. A model's rate for a very long context goes by the request, which a rollup has lost. */
const SAMPLE_TOKENS = 1000;
const known = new Map<string, Price | undefined>();

function lookUp(model: string): Price | undefined {
  const [input, cached, output] = [
    { input_tokens: SAMPLE_TOKENS },
    { input_tokens: SAMPLE_TOKENS, cache_read_tokens: SAMPLE_TOKENS },
    { output_tokens: SAMPLE_TOKENS },
  ].map((usage) => (calcPrice(usage, model, { providerId: 'openai' })?.total_price ?? 0) / SAMPLE_TOKENS);
  return input && output ? { input, cached: cached!, output } : undefined;
}

/** OpenAI's list prices, as they were when the price list was published. Nothing is fetched. */
export const listPrices: PriceList = (model) => {
  if (!known.has(model)) known.set(model, model ? lookUp(model) : undefined);
  return known.get(model);
};
