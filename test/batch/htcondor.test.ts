import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { htcondor } from "../../src/batch/htcondor.ts";
import { siteOptionsOf } from "../../src/batch/site.ts";
import { mll } from "../support/cli.ts";
import { makeFolder } from "../support/notebook.ts";
import { lacks } from "../support/slurm-cluster.js";
import { folderIn, NAME, NOTEBOOK, standIns } from "./farm.ts";

const SUBMIT = ["submit", NAME, "--scheduler", "htcondor"];

function runIn(cwd, program, ...args) {
  const env = { ...process.env, CONDOR_CONFIG: "ONLY_ENV" };
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

describe.skipIf(lacks("condor_submit"))("HTCondor's own tools", () => {
  /** The attributes of the jobs that a scan with no shared training is submitted as. */
  function attributesFor(request) {
    const logs = makeFolder({ "job.sh": "#!/bin/sh\n" });
    htcondor.prepare({ logs, jobs: { shared: 0, points: 3 }, site: siteOptionsOf(request) });
    return runIn(logs, "condor_submit", "-dry-run", "-", "points.sub").split("\n");
  }

  test("accept a DAG with one job a node, and such a job computes its point", async () => {
    const folder = makeFolder({ [NAME]: NOTEBOOK });
    const logs = folderIn((await mll(folder, [...SUBMIT, "--dry-run", "--memory", "2G"])).stdout);
    expect(runIn(logs, "condor_dag_checker", "--statistics", "scan.dag")).toMatch(/Nodes\D+6\b/i);
    for (const stage of ["shared", "points"]) {
      const ad = runIn(logs, "condor_submit", "-dry-run", "-", "index=1", `${stage}.sub`);
      expect(ad.match(/^ProcId=/gm)).toHaveLength(1);
      for (const line of ["RequestMemory=2048", `"${stage} 1"`, `${stage}-1.log`]) expect(ad).toContain(line);
    }
    runIn(logs, "./job.sh", "points", "3");
    expect((await mll(folder, ["jobs", NAME])).stdout).toMatch(/1 done, 3 unsubmitted/);
  });

  test("give each job of an array its index, and CERN its time limit", () => {
    expect(attributesFor({ time: "2h" })).toEqual(
      expect.arrayContaining(['Args="points 2"', "AllowedExecuteDuration=7200", "MaxRuntime=7200"]),
    );
    expect(attributesFor({})).toContain("MaxRuntime=28800");
    expect(attributesFor({ options: ["+JobFlavour=tomorrow"] }).join()).not.toMatch(/MaxRuntime/);
  });

  test.each([
    ["+JobFlavour=workday", 'JobFlavour="workday"'],
    ['+JobFlavour = "workday"', 'JobFlavour="workday"'],
    ["JobFlavour='workday'", 'JobFlavour="workday"'],
    ["MaxRuntime=600", "MaxRuntime=600"],
    ["+MaxRuntime=2*3600", "MaxRuntime=2 * 3600"],
    ["+AccountingGroup=group_u_CMS.users", 'AccountingGroup="group_u_CMS.users"'],
    ["MY.SingularityImage=/cvmfs/images/el9:latest", 'SingularityImage="/cvmfs/images/el9:latest"'],
    ["+WantFlocking=True", "WantFlocking=true"],
    ['+Note="$(HOME) day"', 'Note="$(HOME) day"'],
  ])("read the option %s as %s", (option, attribute) => {
    expect(attributesFor({ options: [option] })).toContain(attribute);
  });

  test("are not given a misspelt flavour", () => {
    expect(() => attributesFor({ options: ["+JobFlavour=workdays"] })).toThrow(/Did you mean "workday"/);
  });
});

test("a DAG's points are followed one by one, and cancelled, at the schedd that took them", async () => {
  const folder = makeFolder({ [NAME]: NOTEBOOK });
  const { env, calls } = standIns(folder, {
    condor_submit_dag: 'echo "1 job(s) submitted to cluster 41."',
    condor_q: `case "$*" in
      *GlobalJobId) echo "schedd7#41.0#1700000000";;
      "-name schedd7"*) printf "0 2 undefined\\n0 2 points-1\\n0 1 points-2\\n";;
    esac`,
    condor_rm: "",
  });
  const logs = folderIn((await mll(folder, SUBMIT, env)).stdout);
  // The first point's job has been killed, and DAGMan has run its POST script. It has yet to submit the last.
  const script = /^SCRIPT POST points-0 (.*)$/m.exec(fs.readFileSync(path.join(logs, "scan.dag"), "utf8"))[1];
  runIn(logs, ...script.split(" "));
  expect((await mll(folder, ["jobs", NAME], env)).stdout).toMatch(/1 running, 2 queued, 1 failed/);
  expect((await mll(folder, ["cancel", NAME], env)).stdout).toMatch(/Cancelled 3/);
  expect(calls("condor_rm")).toEqual(["-name schedd7 -constraint ClusterId == 41 || DAGManJobId == 41"]);
});

test("clearing the results keeps jobs in sight until they have ended", async () => {
  const folder = makeFolder({ [NAME]: NOTEBOOK, queue: "0 2 undefined\n" });
  const { env } = standIns(folder, {
    condor_submit_dag: 'echo "1 job(s) submitted to cluster 41."',
    condor_q: `case "$*" in *GlobalJobId) echo "schedd7#41.0#1700000000";; *) cat queue;; esac`,
    condor_rm: ": >queue",
  });
  runIn(folderIn((await mll(folder, SUBMIT, env)).stdout), "./job.sh", "points", "0");
  expect((await mll(folder, ["clear", NAME], env)).stdout).toMatch(/may still run/);
  expect((await mll(folder, ["jobs", NAME], env)).stdout).toMatch(/: 4 queued/);
  expect((await mll(folder, ["cancel", NAME], env)).stdout).toMatch(/Cancelled 4/);
  await mll(folder, ["clear", NAME], env);
  expect(fs.existsSync(path.join(folder, `${NAME}.results`))).toBe(false);
});

test("a notebook under /eos has its script and logs in the home folder, unless EosSubmit is chosen", async () => {
  const [folder, HOME] = [makeFolder({ [NAME]: NOTEBOOK }), makeFolder()];
  // The notebook's results seem to be a link into /eos.
  const preload = path.join(HOME, "eos.cjs");
  fs.writeFileSync(
    preload,
    `const fs = require("node:fs"), real = fs.realpathSync;
    fs.realpathSync = (file, ...rest) => (file.includes(".results") ? "/eos" : "") + real(file, ...rest);`,
  );
  const env = { HOME, NODE_OPTIONS: `--require "${preload}"` };
  const logs = folderIn((await mll(folder, [...SUBMIT, "--dry-run"], env)).stdout);
  expect(path.dirname(logs)).toBe(path.join(HOME, ".mll/farm"));
  expect(fs.readFileSync(path.join(logs, "points.sub"), "utf8")).not.toContain(folder);
  runIn(logs, "./job.sh", "points", "0");
  expect((await mll(folder, ["jobs", NAME])).stdout).toMatch(/1 done/);
  const chosen = await mll(folder, [...SUBMIT, "--dry-run"], { ...env, _myschedd_POOL: "eossubmit" });
  expect(folderIn(chosen.stdout)).toContain(`${NAME}.results`);
});
