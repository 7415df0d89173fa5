import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { start } from "./start.js";
import { until } from "./until.cjs";

const PATH = `${process.env.PATH}:/usr/sbin`;

/** CI installs both schedulers, so there a missing one is a failure. */
export const lacks = (program) =>
  !process.env.CI && !PATH.split(":").some((folder) => fs.existsSync(path.join(folder, program)));

const freePort = () =>
  new Promise((resolve) => {
    const server = net.createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address();
      server.close(() => resolve(port));
    });
  });

/** A real Slurm of one node with two slots, on loopback, with all its files in a temporary folder. */
export async function startSlurm() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "mll-slurm-"));
  const file = (name) => path.join(folder, name);
  const [host, user] = [os.hostname().split(".")[0], os.userInfo().username];
  fs.chmodSync(folder, 0o755);
  fs.writeFileSync(file("munge.key"), randomBytes(128), { mode: 0o400 });
  fs.writeFileSync(
    file("slurm.conf"),
    `ClusterName=test
SlurmctldHost=${host}(127.0.0.1)
SlurmctldPort=${await freePort()}
SlurmdPort=${await freePort()}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=${user}
SlurmdUser=${user}
AuthInfo=socket=${file("munge.socket")}
StateSaveLocation=${file("state")}
SlurmdSpoolDir=${file("spool")}
SlurmctldPidFile=${file("slurmctld.pid")}
SlurmdPidFile=${file("slurmd.pid")}
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=${host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000
PartitionName=short Nodes=ALL Default=YES State=UP
`,
  );
  const env = { PATH, SLURM_CONF: file("slurm.conf") };
  const run = (program, ...args) =>
    spawnSync(program, args, { env: { ...process.env, ...env }, encoding: "utf8" }).stdout;
  const mungeFiles = ["socket", "key", "pid", "log", "seed"].map(
    (name) => `--${name}${name === "socket" ? "" : "-file"}=${file(`munge.${name}`)}`,
  );
  const daemons = [start("munged", ["--foreground", "--force", ...mungeFiles], { env })];
  const ready = (condition) =>
    Promise.race([
      until("Slurm to start", condition),
      ...daemons.map(({ done }) => done.then(({ stderr }) => Promise.reject(new Error(stderr)))),
    ]);
  await ready(() => fs.existsSync(file("munge.socket")));
  daemons.push(start("slurmctld", ["-D"], { env }), start("slurmd", ["-D"], { env }));
  await ready(() => run("sinfo", "--noheader", "--format=%T").trim() === "idle");
  const stop = async () => {
    run("scancel", `--user=${user}`);
    for (const { child, done } of daemons.toReversed()) {
      child.kill();
      await done;
    }
    fs.rmSync(folder, { recursive: true, force: true });
  };
  return { env, run, stop };
}
