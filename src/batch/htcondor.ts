import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { InputError, unknownName } from "../runtime/errors.ts";
import { keyOf } from "../runtime/hash.ts";
import {
  type Accepted,
  call,
  type JobStage,
  type Order,
  rowsOf,
  type Scheduler,
  type SiteOptions,
} from "./scheduler.ts";

const [RUNNING, REMOVED, COMPLETED, HELD] = ["2", "3", "4", "5"];

/** Words that start a statement of a submit file, and so cannot be an option's name. */
const STATEMENTS = /^(queue|include|use|if|elif|else|endif|error|warning)$/i;
/** CERN's batch service ends a job by one of these attributes, or else after 20 minutes. Other pools ignore them. */
const CERN_TIME = /^(?:\+|MY\.)?(JobFlavour|MaxRuntime)$/i;
const CERN_FLAVOURS = ["espresso", "microcentury", "longlunch", "workday", "tomorrow", "testmatch", "nextweek"];
const DEFAULT_CERN_SECONDS = 8 * 3600;

/** An attribute's value is an expression, in which a word without the quotes that a shell took away is undefined. */
function asExpression(value: string): string {
  const text = value.replace(/^'(.*)'$/, "$1");
  const isExpression = /["()<>=&|?*{]|^[\d\s.+/-]+(e\d+)?$|^(true|false|undefined)$/i.test(text);
  return isExpression ? text : JSON.stringify(text);
}

function siteOption([given, value]: [string, string]): [string, string] {
  if (STATEMENTS.test(given))
    throw new InputError(`"${given}" is not an option of HTCondor that can be set. Remove it.`);
  const name = given.replace(CERN_TIME, "+$1");
  const text = /^(\+|MY\.)/i.test(name) ? asExpression(value) : value;
  const flavour = /^\+JobFlavour$/i.test(name) ? /^"(\w*)"$/.exec(text)?.[1] : undefined;
  if (flavour !== undefined && !CERN_FLAVOURS.includes(flavour))
    throw unknownName(`There is no JobFlavour "${flavour}".`, flavour, CERN_FLAVOURS);
  // The dollar sign would start a macro, and a final backslash would join the next line.
  return [name, text.replaceAll("$", "$(DOLLAR)").replace(/\\+$/, "")];
}

const maxRuntime = ({ seconds, extra }: SiteOptions): number | undefined =>
  seconds ?? (extra.some(([name]) => CERN_TIME.test(name)) ? undefined : DEFAULT_CERN_SECONDS);

/** `module load lxbatch/eossubmit` chooses CERN's schedulers that take only paths under /eos, and transfer them. */
const usesEosSubmit = (): boolean => process.env._myschedd_POOL === "eossubmit";

/** Queues `count` jobs, each of which finds its index in the macro that `index` names. */
function submitFile(site: SiteOptions, stage: JobStage, index: string, count: number): string {
  if (site.partition)
    throw new InputError("HTCondor has no partitions. Give your site's own option, such as +JobFlavour.");
  const options: [string, string | number | undefined][] = [
    ["should_transfer_files", usesEosSubmit() ? "YES" : "NO"],
    ["request_cpus", site.threads],
    ["request_memory", site.megabytes],
    ["allowed_execute_duration", site.seconds],
    ["+MaxRuntime", maxRuntime(site)],
    // A job that is held, for its time or memory, has failed and can be submitted again.
    ["periodic_remove", `JobStatus == ${HELD}`],
    ["log", "htcondor.log"],
    ...site.extra.map(siteOption),
    ["executable", "job.sh"],
    ["arguments", `${stage} $(${index})`],
    ["output", `${stage}-$(${index}).log`],
    ["error", `${stage}-$(${index}).log`],
  ];
  const lines = options.flatMap(([name, value]) => (value === undefined ? [] : [`${name} = ${value}`]));
  return `${lines.join("\n")}\nqueue ${count}\n`;
}

const nodeName = (stage: JobStage, index: number): string => `${stage}-${index}`;

/**
 * Only DAGMan can order the stages. It removes all the jobs of a node when one fails, so each job is a node. The POST
 * script makes every node succeed, so that the points start even if a training has failed. It also leaves a file of
 * the node's name, which tells a job that has ended from one that DAGMan has yet to submit.
 */
function dagFile({ jobs }: Order): string {
  const nodes = (stage: JobStage): string[] =>
    Array.from({ length: jobs[stage] }, (_, index) => nodeName(stage, index));
  const lines = (["shared", "points"] as const).flatMap((stage) =>
    nodes(stage).flatMap((node, index) => [
      `JOB ${node} ${stage}.sub`,
      `VARS ${node} index="${index}"`,
      `SCRIPT POST ${node} /bin/touch ${node}`,
    ]),
  );
  return `${lines.join("\n")}\nPARENT ${nodes("shared").join(" ")} CHILD ${nodes("points").join(" ")}\n`;
}

const jobsOf = ({ ids: [id], server }: Accepted): string[] => [
  ...(server ? ["-name", server] : []),
  "-constraint",
  `ClusterId == ${Number(id)} || DAGManJobId == ${Number(id)}`,
];

/** Cluster numbers belong to one schedd, and the next login may be given another. */
function scheddOf(cluster: string): string | undefined {
  try {
    return /^(\S+)#\d+\.\d+#/m.exec(call(["condor_q", cluster, "-af", "GlobalJobId"]))?.[1];
  } catch {
    // The jobs are queued, so their receipt must be written all the same.
    return undefined;
  }
}

const isOnEos = (folder: string): boolean => fs.realpathSync(folder).startsWith("/eos/");

export const htcondor: Scheduler = {
  program: "condor_submit",
  // CERN's standard schedulers refuse an executable or a log under /eos, though the jobs may read and write there.
  logFolder: (folder) =>
    isOnEos(folder) && !usesEosSubmit() && !isOnEos(os.homedir())
      ? path.join(os.homedir(), ".mll", "farm", keyOf(folder).slice(0, 16))
      : folder,
  prepare(order) {
    const { logs, jobs, site } = order;
    const write = (name: string, text: string): void => fs.writeFileSync(path.join(logs, name), text);
    if (jobs.shared === 0) {
      write("points.sub", submitFile(site, "points", "Process", jobs.points));
      return [["condor_submit", "points.sub"]];
    }
    for (const stage of ["shared", "points"] as const) write(`${stage}.sub`, submitFile(site, stage, "index", 1));
    write("scan.dag", dagFile(order));
    return [["condor_submit_dag", "scan.dag"]];
  },
  submit(order) {
    const output = call(htcondor.prepare(order)[0], order.logs);
    const cluster = /submitted to cluster (\d+)/.exec(output)?.[1];
    if (!cluster) throw new InputError(`HTCondor named no cluster: ${output.trim()}`);
    return { ids: [cluster], server: scheddOf(cluster) };
  },
  queue(accepted, { logs, jobs }) {
    const rows = rowsOf(call(["condor_q", ...jobsOf(accepted), "-af", "ProcId", "JobStatus", "DAGNodeName"]));
    const live = rows.filter(([, status]) => status !== REMOVED && status !== COMPLETED);
    if (jobs.shared === 0)
      return live.map(([index, status]) => ({ index: Number(index), running: status === RUNNING }));
    if (live.length === 0) return [];
    const running = new Set(live.flatMap(([, status, node]) => (status === RUNNING ? [node] : [])));
    return Array.from({ length: jobs.points }, (_, index) => ({
      index,
      running: running.has(nodeName("points", index)),
    })).filter(({ index }) => !fs.existsSync(path.join(logs, nodeName("points", index))));
  },
  cancel: (accepted) => void call(["condor_rm", ...jobsOf(accepted)]),
};
