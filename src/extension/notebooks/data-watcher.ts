const LEAST_PAUSE_MS = 1000;
/** Thousands of files on a network disk are slow to look at, so the pause is at least this many times a look. */
const PAUSE_PER_LOOK = 20;

export interface Watched {
  /** Whether the data differ from those that the cards' states describe, and how long it took to tell. */
  lookAtData(): Promise<{ changed: boolean; milliseconds: number } | undefined>;
  /** Changes when another program, such as the command line, stores or clears results. Absent, it tells nothing. */
  storeStamp(): Promise<number | undefined>;
  onChange(what: "data" | "results"): Promise<void>;
}

/**
 * Tells when a notebook's data or stored results have changed. It looks by itself, as the system's events miss the
 * targets of links, folders that are replaced, new folders that a glob matches, and all writes on a network disk.
 */
export class DataWatcher {
  readonly #watched: Watched;
  #timer: NodeJS.Timeout | undefined;
  #storeStamp: number | undefined;

  constructor(watched: Watched) {
    this.#watched = watched;
    this.#timer = setTimeout(this.#look, LEAST_PAUSE_MS);
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  readonly #look = async (): Promise<void> => {
    const [data, storeStamp = this.#storeStamp] = await Promise.all([
      this.#watched.lookAtData(),
      this.#watched.storeStamp(),
    ]);
    const pause = Math.max(LEAST_PAUSE_MS, PAUSE_PER_LOOK * (data?.milliseconds ?? 0));
    if (this.#timer && (data?.changed || storeStamp !== this.#storeStamp))
      await this.#watched.onChange(data?.changed ? "data" : "results");
    this.#storeStamp = storeStamp;
    if (this.#timer) this.#timer = setTimeout(this.#look, pause);
  };
}
