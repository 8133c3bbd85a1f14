/** Rows that every request asks for. Whoever writes one of them clears the cache afterwards. */
export class RowCache {
  private readonly rows = new Map<string, object>();
  /** Rises on every write, so a read that began earlier is not cached. */
  private version = 0;

  async get<T extends object>(key: string, load: () => Promise<T | null>): Promise<T | null> {
    const cached = this.rows.get(key) as T | undefined;
    if (cached) return cached;
    const { version } = this;
    const row = await load();
    if (row && version === this.version) this.rows.set(key, row);
    return row;
  }

  /** Without a key, forgets every row. */
  clear(key?: string): void {
    this.version++;
    if (key === undefined) this.rows.clear();
    else this.rows.delete(key);
  }
}
