/** A map that forgets the entry set longest ago, so that a process that runs for months does not grow. */
export class Recent<K, V> extends Map<K, V> {
  constructor(private readonly limit: number = 1000) {
    super();
  }

  override set(key: K, value: V): this {
    this.delete(key);
    if (this.size >= this.limit) this.delete(this.keys().next().value!);
    return super.set(key, value);
  }
}
