/** Tells a job's owner when all that the job does is wait for a host. */
export class JobActivity {
  private waiting = 0;
  private requests = 0;
  private queued = false;

  constructor(private readonly onQueued?: (queued: boolean) => void) {}

  private count(waiting: number, requests: number): void {
    this.waiting += waiting;
    this.requests += requests;
    const queued = this.waiting > 0 && this.requests === 0;
    if (queued !== this.queued) this.onQueued?.(queued);
    this.queued = queued;
  }

  /** A wait that may be begun and ended any number of times. */
  wait() {
    let begun = 0;
    const set = (value: number) => {
      this.count(value - begun, 0);
      begun = value;
    };
    return { begin: () => set(1), end: () => set(0) };
  }

  async request<Result>(work: () => Promise<Result>): Promise<Result> {
    this.count(0, 1);
    try {
      return await work();
    } finally {
      this.count(0, -1);
    }
  }
}
