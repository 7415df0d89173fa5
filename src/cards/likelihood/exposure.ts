/** What the experiment is expected to collect. A limit on μ times the signal's yield or cross-section is one on that. */
export interface Exposure {
  /** Expected events at μ = 1. */
  signalYield: number;
  backgroundYield: number;
  /** The signal's stated cross-section, where it has one. */
  crossSectionFb?: number;
  /** Absent where the notebook states none. */
  luminosityInvFb?: number;
}
