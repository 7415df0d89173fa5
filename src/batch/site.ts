import fs from "node:fs";
import path from "node:path";
import { InputError } from "../runtime/errors.ts";
import { htcondor } from "./htcondor.ts";
import type { SiteOptions } from "./scheduler.ts";
import { slurm } from "./slurm.ts";

export const SCHEDULERS = { slurm, htcondor };
export type SchedulerName = keyof typeof SCHEDULERS;

export function installedSchedulers(): SchedulerName[] {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const names = Object.keys(SCHEDULERS) as SchedulerName[];
  return names.filter((name) => folders.some((folder) => fs.existsSync(path.join(folder, SCHEDULERS[name].program))));
}

/** A site's options as the user types them. */
export interface SiteRequest {
  partition?: string;
  time?: string;
  memory?: string;
  threads?: number;
  /** Each NAME=VALUE, or NAME for a flag. */
  options?: string[];
}

function secondsIn(time: string): number {
  const clock = /^(?:(\d+)-)?(\d+):(\d\d):(\d\d)$/.exec(time);
  const [, amount, unit] = /^(\d+(?:\.\d+)?) *(s|m|min|h|d)$/i.exec(time) ?? [];
  const perUnit = { d: 86400, h: 3600, m: 60, s: 1 };
  const seconds = clock
    ? Object.values(perUnit).reduce((sum, factor, i) => sum + factor * Number(clock[i + 1] ?? 0), 0)
    : Number(amount) * perUnit[unit?.[0].toLowerCase() as keyof typeof perUnit];
  if (seconds > 0) return Math.ceil(seconds);
  throw new InputError(`The time "${time}" is unclear. Write it as 02:30:00, 1-12:00:00, 90min or 2h.`);
}

function megabytesIn(memory: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) *([MGT])i?B?$/i.exec(memory) ?? [];
  if (Number(amount) > 0) return Math.ceil(Number(amount) * 1024 ** "MGT".indexOf(unit.toUpperCase()));
  throw new InputError(`The memory "${memory}" is unclear. Write it with its unit, as 500M or 4G.`);
}

/** NAME=VALUE, or an option as the scheduler's own command line takes it: --NAME VALUE, -N VALUE or -NVALUE. */
function optionIn(text: string): [string, string] {
  const [, name, value = ""] =
    /^-{0,2}(\+?[A-Za-z][\w.-]*)(?:(?: *= *| +)(\P{Cc}*))?$/u.exec(
      text.trim().replace(/^(-[A-Z])(?=\w[\w,.-]*$)/, "$1="),
    ) ?? [];
  if (!name)
    throw new InputError(`The option ${JSON.stringify(text)} is unclear. Write it on one line, as NAME=VALUE.`);
  return [name, value];
}

export const siteOptionsOf = ({ partition, time, memory, threads = 1, options = [] }: SiteRequest): SiteOptions => ({
  partition: partition || undefined,
  seconds: time ? secondsIn(time.trim()) : undefined,
  megabytes: memory ? megabytesIn(memory.trim()) : undefined,
  threads,
  extra: options.map(optionIn),
});
