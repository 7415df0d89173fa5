import fs from "node:fs";
import path from "node:path";
import { InputError } from "../runtime/errors.ts";
import { call, type Order, rowsOf, type Scheduler, type Stage } from "./scheduler.ts";

const [RUNNING, REMOVED, COMPLETED, HELD] = ["2", "3", "4", "5"];

/** Words that start a statement of a submit file, and so cannot be an option's name. */
const STATEMENTS = /^(queue|include|use|if|elif|else|endif|error|warning)$/i;

function submitFile({ jobs, site }: Order, stage: Stage): string {
  const statement = site.extra.find(([name]) => STATEMENTS.test(name));
  if (statement) throw new InputError(`"${statement[0]}" is not an option of HTCondor that can be set. Remove it.`);
  if (site.partition)
    throw new InputError("HTCondor has no partitions. Give your site's own option, such as +JobFlavour.");
  const options: [string, string | number | undefined][] = [
    ["should_transfer_files", "NO"],
    ["request_cpus", site.threads],
    ["request_memory", site.megabytes],
    ["allowed_execute_duration", site.seconds],
    // A job that is held, for its time or memory, has failed and can be submitted again.
    ["periodic_remove", `JobStatus == ${HELD}`],
    // The dollar sign would start a macro, and a final backslash would join the next line.
    ...site.extra.map(([name, value]): [string, string] => [
      name,
      value.replaceAll("$", "$(DOLLAR)").replace(/\\+$/, ""),
    ]),
    ["executable", "job.sh"],
    ["arguments", `${stage} $(Process)`],
    ["output", `${stage}-$(Process).log`],
    ["error", `${stage}-$(Process).log`],
    ["+MllStage", `"${stage}"`],
  ];
  const lines = options.flatMap(([name, value]) => (value === undefined ? [] : [`${name} = ${value}`]));
  return `${lines.join("\n")}\nqueue ${jobs[stage]}\n`;
}

/** Only DAGMan can order two arrays. The POST script lets the points start even if a training has failed. */
const DAG = `JOB shared shared.sub
JOB points points.sub
SCRIPT POST shared /bin/true
PARENT shared CHILD points
`;

const jobsOf = ([id]: readonly string[]): string[] => [
  "-constraint",
  `ClusterId == ${Number(id)} || DAGManJobId == ${Number(id)}`,
];

export const htcondor: Scheduler = {
  program: "condor_submit",
  prepare(order) {
    const write = (name: string, text: string): void => fs.writeFileSync(path.join(order.folder, name), text);
    write("points.sub", submitFile(order, "points"));
    if (order.jobs.shared === 0) return [["condor_submit", "points.sub"]];
    write("shared.sub", submitFile(order, "shared"));
    write("scan.dag", DAG);
    return [["condor_submit_dag", "scan.dag"]];
  },
  submit(order) {
    const output = call(htcondor.prepare(order)[0], order.folder);
    const cluster = /submitted to cluster (\d+)/.exec(output)?.[1];
    if (!cluster) throw new InputError(`HTCondor named no cluster: ${output.trim()}`);
    return [cluster];
  },
  queue(ids) {
    const rows = rowsOf(call(["condor_q", ...jobsOf(ids), "-af", "MllStage", "ProcId", "JobStatus"]));
    const live = rows.filter(([, , status]) => status !== REMOVED && status !== COMPLETED);
    const points = live.filter(([stage]) => stage === "points");
    if (points.length === 0 && live.length > 0) return [{ running: false }];
    return points.map(([, index, status]) => ({ index: Number(index), running: status === RUNNING }));
  },
  cancel: (ids) => void call(["condor_rm", ...jobsOf(ids)]),
};
