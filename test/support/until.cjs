const { setTimeout: pause } = require("node:timers/promises");

/** Generous, as a test may share its cores with a build. */
const PATIENCE_MS = Number(process.env.MLL_PATIENCE_MS) || 120_000;

/** Polls until `check` gives something truthy without throwing, and gives that. */
async function until(what, check, patienceMs = PATIENCE_MS) {
  const deadline = Date.now() + patienceMs;
  let cause;
  while (Date.now() < deadline) {
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    await pause(25);
  }
  throw new Error(`Gave up waiting for ${what}.${cause ? ` ${cause.message}` : ""}`);
}

module.exports = { until, PATIENCE_MS };
