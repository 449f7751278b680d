// Mocha's spec reporter, which also writes its totals to the file named by the `output` option.
const { writeFileSync } = require("node:fs");
const { reporters } = require("mocha");

module.exports = class CountingReporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once("end", () => {
      const { passes, failures, pending } = runner.stats;
      const count = { passed: passes, failed: failures + pending };
      writeFileSync(options.reporterOption.output, JSON.stringify(count));
    });
  }
};
