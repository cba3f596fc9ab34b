/** Limits how many jobs run at once. Waiting jobs start in the order that they came. */
export class Semaphore {
  private queue: (() => void)[] = [];
  private head = 0;

  constructor(private free: number) {}

  async acquire(): Promise<void> {
    if (!this.takeIfFree()) await new Promise<void>((resolve) => this.queue.push(resolve));
  }

  release(): void {
    const next = this.queue[this.head];
    if (next) {
      this.head++;
      next();
    } else {
      this.free++;
      [this.queue, this.head] = [[], 0];
    }
  }

  async run<T>(job: () => Promise<T>): Promise<T> {
    await this.acquire();
    try {
      return await job();
    } finally {
      this.release();
    }
  }

  /** Waits for every job, even if one throws, so that none is still at work on a host afterwards. */
  async each<Item>(items: Iterable<Item>, work: (item: Item) => Promise<void>): Promise<void> {
    const running = new Set<Promise<void>>();
    let first: { index: number; error: unknown } | undefined;
    for (const [index, item] of [...items].entries()) {
      // A job is made only when its turn comes, as thousands that wait take much memory.
      if (!this.takeIfFree()) await this.acquire();
      const job: Promise<void> = Promise.resolve()
        .then(() => work(item))
        .catch((error: unknown) => {
          if (!first || index < first.index) first = { index, error };
        })
        .then(() => {
          running.delete(job);
          this.release();
        });
      running.add(job);
    }
    await Promise.all(running);
    if (first) throw first.error;
  }

  private takeIfFree(): boolean {
    if (this.free <= 0) return false;
    this.free--;
    return true;
  }
}
