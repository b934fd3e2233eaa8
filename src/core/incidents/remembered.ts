/** A map that knows what has changed since it was last stored. After changing a value in place, `set` it again. */
export class Remembered<Value> {
  private readonly values: Map<string, Value>;
  private readonly changed = new Set<string>();

  constructor(stored: Iterable<[string, Value]> = []) {
    this.values = new Map(stored);
  }

  get(key: string): Value | undefined {
    return this.values.get(key);
  }

  set(key: string, value: Value): void {
    this.values.set(key, value);
    this.changed.add(key);
  }

  delete(key: string): void {
    if (this.values.delete(key)) this.changed.add(key);
  }

  entries(): Iterable<[string, Value]> {
    return this.values;
  }

  /** A key that was deleted comes with no value. */
  takeChanges(): [string, Value | undefined][] {
    const changes = [...this.changed].map((key): [string, Value | undefined] => [key, this.values.get(key)]);
    this.changed.clear();
    return changes;
  }
}
