import { noop } from "es-toolkit";

/** Does the work under one key in order, and that under different keys side by side. */
export class Lines {
  private readonly ends = new Map<string, Promise<unknown>>();

  join<T>(key: string, work: () => T | Promise<T>): Promise<T> {
    const done = (this.ends.get(key) ?? Promise.resolve()).then(work);
    const end = done.catch(noop).finally(() => this.ends.get(key) === end && this.ends.delete(key));
    this.ends.set(key, end);
    return done;
  }

  async idle(): Promise<void> {
    while (this.ends.size > 0) await Promise.all(this.ends.values());
  }
}
