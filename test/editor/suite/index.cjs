// The suite that runs inside the extension host, against the installed .vsix.
const Mocha = require("mocha");

/** Gives the verdict and a line for each test. The `vscode` API is handed in, as only an extension may load it. */
exports.runSuite = async (vscode) => {
  const mocha = new Mocha({ timeout: 240_000, reporter: Mocha.reporters.Base });
  const bdd = {};
  mocha.suite.emit("pre-require", bdd, __filename, mocha);
  for (const topic of ["notebook", "language"]) require(`./${topic}.cjs`)(vscode, bdd);
  const lines = [];
  const failures = await new Promise((resolve) => {
    mocha
      .run(resolve)
      .on("pass", (test) => lines.push(`  ✔ ${test.fullTitle()} (${test.duration} ms)`))
      .on("fail", (test, error) => lines.push(`  ✘ ${test.fullTitle()}\n${error.stack}`));
  });
  return { passed: failures === 0 && lines.length > 0, lines };
};

/** The entry point that @vscode/test-electron calls. */
exports.run = async () => {
  const { passed, lines } = await exports.runSuite(require("vscode"));
  console.log(lines.join("\n"));
  if (!passed) throw new Error("The editor suite failed.");
};
