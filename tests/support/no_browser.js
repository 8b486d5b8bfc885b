// Loaded into Playwright's driver during a test that claims to need no browser. It notes and refuses every program.
const childProcess = require("child_process");
const fs = require("fs");

childProcess.spawn = (program) => {
  fs.appendFileSync(process.env.REFUSED_BROWSERS_LOG, `${program}\n`);
  throw new Error("This test may not start a browser");
};
