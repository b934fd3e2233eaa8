import type { Tokens } from '../../journal/facts.js';
import { Measures, PARTS, type Packed, type Part } from './measures.js';

/** US dollars for one token. Cached tokens are part of input. */
export type Price = Record<'input' | 'cached' | 'output', number>;
export type PriceList = (model: string) => Price | undefined;

/** What a report says of a set of turns. */
export interface Figures {
  turns: number;
  failures: number;
  /** The turns that owed an answer, those that gave one, and the share. */
  asked: number;
  answered: number;
  answeredShare: number | null;
  lostMessages: number;
  unansweredMessages: number;
  /** Rescue's acts, and the turns with any that were answered. */
  rescues: number;
  rescuedTurns: number;
  time: Record<Part, ReturnType<Measures['times']>>;
  tokens: Tokens;
  /** At list prices, for the models that have one. Null if no model that used tokens has. */
  estimatedCostUsd: number | null;
  unpricedModels: string[];
}

/** Sums measures, and keeps each model's apart, because each has a price of its own. */
export class Sum {
  private readonly byModel = new Map<string, Measures>();

  add(model: string, packed: Packed): void {
    let measures = this.byModel.get(model);
    if (!measures) this.byModel.set(model, (measures = new Measures()));
    measures.add(packed);
  }

  figures(priceOf: PriceList): Figures {
    const all = this.byModel.size === 1 ? [...this.byModel.values()][0]! : new Measures();
    if (this.byModel.size > 1) for (const measures of this.byModel.values()) all.addSum(measures);
    const [asked, answered] = [all.count('asked'), all.count('answered')];
    return {
      turns: all.count('turns'),
      failures: all.count('failures'),
      asked,
      answered,
      answeredShare: asked > 0 ? answered / asked : null,
      lostMessages: all.count('lostMessages'),
      unansweredMessages: all.count('unansweredMessages'),
      rescues: all.count('rescues'),
      rescuedTurns: all.count('rescuedTurns'),
      time: Object.fromEntries(PARTS.map((part) => [part, all.times(part)])) as Figures['time'],
      tokens: tokensOf(all),
      ...this.cost(priceOf),
    };
  }

  private cost(priceOf: PriceList): Pick<Figures, 'estimatedCostUsd' | 'unpricedModels'> {
    let dollars: number | null = null;
    const unpricedModels: string[] = [];
    for (const [model, measures] of this.byModel) {
      const { input, cached, output } = tokensOf(measures);
      if (input + output === 0) continue;
      const price = priceOf(model);
      if (!price) unpricedModels.push(model || 'unknown');
      else
        dollars =
          (dollars ?? 0) + Math.max(0, input - cached) * price.input + cached * price.cached + output * price.output;
    }
    return { estimatedCostUsd: dollars && Number(dollars.toFixed(6)), unpricedModels: unpricedModels.sort() };
  }
}

function tokensOf(measures: Measures): Tokens {
  return {
    input: measures.count('inputTokens'),
    output: measures.count('outputTokens'),
    cached: measures.count('cachedTokens'),
    reasoning: measures.count('reasoningTokens'),
  };
}
